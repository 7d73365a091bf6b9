# shellcheck shell=sh
# Takes cases through the front end and a C++ compiler, and compares their results with the C compiler's.
# shellcheck source=tests/suite/common.sh
. "${srcdir:?}/tests/suite/common.sh"
here=$srcdir/tests/lang
tools=${builddir:?}/tests/lang
common="-w -DWITHOUT_LIBRARY -ffp-contract=off -I$srcdir/include -I$here"

has() { command -v "${1%% *}" >/dev/null; }
has "${CXX:-no-c++}" || skip "there is no C++ compiler"

# translate COMPILER_AND_FLAGS... <TEXT
translate() { "$tools/translate" "$@" >printed.inc 2>err || fail "refused, with: $*"; }

# compare FILE COMPILER FLAG...: the text is what the macros keep, or under WHOLE=1 the whole preprocessed file.
# Under PASS=restructure the kernel is rewritten before it is printed.
# shellcheck disable=SC2086 # The variables hold several words.
compare() {
    file=$1
    shift
    echo "${file##*/}: $*"
    [ -f compare.o ] || run "$1" $common -c "$here/compare.c"
    run "$@" $common -c "$file" -o cases.o
    run "$1" compare.o cases.o -lm -o cases
    if [ "${WHOLE:-0}" = 1 ]; then { "$@" $common -E "$file" && ./cases dispatch; }; else ./cases text; fi >unit.c
    sign=$("$@" -w -dM -E - </dev/null | sed -n 's/.*__CHAR_UNSIGNED__.*/-funsigned-char/p')
    enums=uniform-enums
    echo 'enum { A, B = 0x100000000 }; _Static_assert(sizeof A == 8, "");' | "$@" -w -fsyntax-only -xc - 2>/dev/null || enums=
    translate "$@" $sign $enums ${PASS-} <unit.c
    run $CXX -std=c++17 -fno-strict-aliasing -fno-exceptions $common -I. -I"$srcdir/backends/gpu/device" -c "$here/host.cc"
    run "$1" compare.o cases.o host.o -lm -o cases
    run ./cases
}

# Compiles what was last printed for a GPU, if the toolkit is there, as the backend does one that subtracts in 16 bits.
compile_for_gpu() {
    [ -x "$tools/nvrtc" ] || return 0
    printf '#define AMBI_%s ambi_opaque\n' PROMOTED NARROWED >printed.cu
    echo 'extern "C" __global__ void entry(int number, double x, double *y) { ambi_body(number, x, y); }' |
        cat "$srcdir/backends/gpu/device/dialect.cuh" "$srcdir/backends/cuda/device/intrinsics.cuh" printed.inc - \
            >>printed.cu
    run ASAN_OPTIONS=detect_leaks=0 "$tools/nvrtc" <printed.cu
}

compilers=
for compiler in gcc clang; do
    if has $compiler || omit "there is no $compiler"; then compilers="$compilers $compiler"; fi
done
[ -n "$compilers" ] || skip "there is neither gcc nor clang"
