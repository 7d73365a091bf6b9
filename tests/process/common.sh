# shellcheck shell=sh
# Checks of a whole process, on the device that AMBI_DEVICE names.
# shellcheck source=tests/suite/common.sh
. "${srcdir:?}/tests/suite/common.sh"
scenario=${builddir:?}/tests/process/scenario
export OMP_WAIT_POLICY=passive

# LLVM's OpenMP runtime drops its memory in a forked child.
echo leak:libomp.so >suppressions
export LSAN_OPTIONS="${LSAN_OPTIONS-}:suppressions=$scratch/suppressions:print_suppressions=0"

# ThreadSanitizer cannot follow OpenMP's runtime.
has_threads() { [ -n "${OPENMP_CFLAGS-}" ] && ! built_with sanitize=thread; }

# Makes a locale that writes 0,5, if this system can, and runs the rest of the line in it.
with_decimal_comma() {
    [ -d locales/de ] || { mkdir -p locales && localedef -i de_DE -f ISO-8859-1 locales/de; } ||
        omit 'localedef cannot make de_DE' || return 1
    run LOCPATH="$scratch/locales" LC_ALL=de "$@"
}

check_lifetime() {
    run "$scenario" fork_after_use
    quietly "$scenario" free_at_exit
}

check_profile() {
    device=$1
    run AMBI_PROFILE=1 "$scenario" known_work
    counts err '^ambi profile' 1
    holds err "^profiled +$device +5 .* 40000 .*profile.c:7\$" "^upload +$device +1 .* 4000\$" "^download +$device +1 .* 4000\$" \
        "^peak memory on $device: 10000 bytes"
    run AMBI_PROFILE=1 "$scenario" explained_work
    holds err '^    y overlaps x \(100 times\)$' "^shifted +$device +101 .* 80800 " \
        '^stencil .* 156816 ' '^column .* 800 ' '^gather .* 2000 '
    counts err overlap 1
    run AMBI_PROFILE=1 "$scenario" short_work
    holds err "^profiled +$device +3000 .* 144000 " "^fill +$device +1000 .* 64000\$"
    run AMBI_PROFILE=missing/trace.json "$scenario" known_work
    holds err 'cannot write missing/trace.json' '^profiled '

    quietly AMBI_PROFILE='a "trace".json' "$scenario" known_work
    run python3 "$srcdir/tests/process/trace.py" 'a "trace".json' 0 "$device"
    with_decimal_comma AMBI_PROFILE=ranks.json PMI_RANK=12 "$scenario" known_work ||
        run AMBI_PROFILE=ranks.json PMI_RANK=12 "$scenario" known_work
    run python3 "$srcdir/tests/process/trace.py" ranks.12.json 12 "$device"
    [ ! -e ranks.json ] || fail "a rank wrote the shared file name"
}

# check_fault store|assert
check_fault() {
    run "$scenario" fault "$1"
    culprit="culprit_$1 \\([^)]*failures.c:$(cat out)\\)"
    counts err 'unfinished kernels' 1
    holds err "ambi_sync: .* is lost.*bystander .*$culprit.*AMBI_SYNC=1"
    counts err innocent 0
    run AMBI_SYNC=1 "$scenario" fault "$1"
    holds err "failures.c:$(cat out): ambi_for_each: .*$culprit"
    counts err 'innocent|bystander' 0
}

# check_sharing [unchecked]
check_sharing() {
    for name in captured_by_the_program record_beside_waits locals_and_recursion; do quietly "$scenario" $name "$@"; done
    quietly "$scenario" growing_array
    quietly FAKE_CUDA_FRAME=16384 "$scenario" locals_beside_the_pool "$@"
}

# A kernel that is first compiled in an exit handler works or gives an error. It works if NVRTC is still there.
check_launch_at_exit() {
    for when in 0 1 2; do
        run AMBI_CACHE_SIZE=0 AMBI_CACHE_DIR="$scratch/none" "$scenario" launch_at_exit $when
        holds out '^AMBI_'
        [ $when != 1 ] || holds err 'exiting.*NVRTC'
    done
    holds out AMBI_OK
}

check_beside_cuda() {
    run "$scenario" context_is_left_alone
    run "$scenario" wrap_streams
    run AMBI_CACHE_DIR="$scratch/cold" AMBI_VERBOSE=1 "$scenario" signals_while_compiling
    holds err 'compiled kernel'
}

# Skips where it would take minutes, or where a container's limit hides the lack of memory.
check_large() {
    if built_with sanitize || ! built_with '-O[23]'; then skip "this build is too slow for 2^32 items"; fi
    run "$scenario" count_past_32_bits
    run AMBI_TUNE=0 "$scenario" a_million_launches # Compiling a variant would also raise the peak.
    limit=$(cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes 2>/dev/null | head -n 1)
    if [ "${limit:-max}" != max ] && [ "$limit" -lt 8000000000 ]; then skip "memory is too short for 4 GiB"; fi
    "$scenario" move_past_4_gib
}
