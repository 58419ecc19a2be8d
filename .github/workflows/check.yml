name: check

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --security-opt seccomp=unconfined # for perf, and for setarch under the sanitizers
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        part: [lint, native, slow, viewers, asan, tsan, s390x, aarch64, generic, mono-6.12, mono-5.14,
          decoder-only, without-mono, recorder-only, distcheck, package]
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$PWD" # the checkout belongs to the runner's user
        if: matrix.part == 'package'
      - run: scripts/check ${{ matrix.part }}
