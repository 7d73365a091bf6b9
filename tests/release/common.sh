# shellcheck shell=sh
# Builds a release's program and plug-in, with its own headers and with today's, for today's library.
# shellcheck source=tests/suite/common.sh
. "${srcdir:?}/tests/suite/common.sh"
export AMBI_CC="$CC" OMP_WAIT_POLICY=passive

# each_release FUNCTION: calls it for each release, with its folder in $release.
each_release() {
    for headers in "$srcdir"/tests/release/*/include; do
        release=${headers%/include}
        echo "release ${release##*/}"
        "$1"
    done
}

# Runs the compiler with the flags that pkg-config gives today.
compile_today() {
    # shellcheck disable=SC2086 # Each variable holds several words.
    run sh -c "$("${builddir:?}/src/cli/ambicc" --show ${CFLAGS-} "$@" ${LDFLAGS-})"
}

# Runs the compiler with the flags that pkg-config gave for the release.
compile_frozen() {
    # shellcheck disable=SC2046 # Several words.
    compile -I"$release/include" $(cat "$release/cflags") "$@"
}

# Makes frozen/program and rebuilt/program.
build_programs() {
    mkdir -p frozen rebuilt
    compile_frozen -c "$release/program.c" -o frozen/program.o
    compile_today frozen/program.o -lm -o frozen/program
    if diff -r -q -x Makemodule.am "$srcdir/include" "$release/include" >/dev/null; then
        cp frozen/program rebuilt/ # The headers have not changed since.
    else
        compile_today "$release/program.c" -lm -o rebuilt/program
    fi
}

# both_pass_on BACKEND [VARIABLE=VALUE...]
both_pass_on() {
    backend=$1
    shift
    for program in frozen/program rebuilt/program; do
        quietly AMBI_DEVICE="$backend" "$@" $program
        holds out "^0 failures .* on $backend:"
    done
}
