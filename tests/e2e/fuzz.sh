#!/usr/bin/env bash
# Replays seeded changes through each fuzz target. With FUZZ_SECONDS, as from `make fuzz`, libFuzzer runs instead.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_part mono
# shellcheck source=tests/fuzz/seeds.sh
. "$SOURCE_DIR/tests/fuzz/seeds.sh"

rounds=$([ "$EMULATOR" ] && echo 5 || echo 100)
for target in ${FUZZ_TARGETS:-${fuzz_targets[*]}}; do
    seeds=("$target"/*)
    [ -e "${seeds[0]}" ] || { skip "$target" "the tool that makes its seeds is not installed"; continue; }
    provide fuzzer "$BUILD_DIR/tests/fuzz/$target"
    if [ "${FUZZ_SECONDS:-}" ]; then
        mkdir -p "$BUILD_DIR/corpus/$target"
        # The target's own messages come to gigabytes, so they are dropped. Those of libFuzzer and the sanitizers are not.
        TEST_TIMEOUT=$((FUZZ_SECONDS + 600)) run env G_SLICE=always-malloc fuzzer -max_total_time="$FUZZ_SECONDS" -timeout=20 -close_fd_mask=2 \
            -artifact_prefix="$BUILD_DIR/$target-" "$BUILD_DIR/corpus/$target" "$target"
        exits "$target" 0
        like "$target: $(tail -n 1 <<< "$err")" "$(tail -n 39 <<< "$err")" "Done [0-9]+ runs"
    else
        run fuzzer "$rounds" "${seeds[@]}"
        exits_printing "$target" 0 "$((${#seeds[@]} * (rounds + 1))) inputs"
        is "$target: the only messages are about ignored options" "$(LC_ALL=C grep -av '^logprof: .* is ignored' <<< "$err")" ""
    fi
done

done_testing
