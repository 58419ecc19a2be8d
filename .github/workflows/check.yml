name: check

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        part: [lint, native, s390x, aarch64, generic, mono-6.12, mono-5.14]
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        if: matrix.part == 'lint' || startsWith(matrix.part, 'mono-')
      - run: scripts/check ${{ matrix.part }}

  # These turn address randomisation off, which a container does not allow.
  sanitizers:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        part: [asan, tsan]
    steps:
      - uses: actions/checkout@v4
      - run: scripts/check ${{ matrix.part }}
