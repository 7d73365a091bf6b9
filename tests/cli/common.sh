# What the commands' tests share. Each runs in an empty folder of its own, whose name has a space.
# shellcheck shell=sh disable=SC2034,SC2086 # The tests use these variables. $CC and the flags are lists of words.
set -eu
here=${srcdir:?}/tests/cli
ambi=${builddir:?}/src/cli/ambi
ambicc=$builddir/src/cli/ambicc
work=$(mktemp -d "${TMPDIR:-/tmp}/ambi test.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

for name in $(env | sed -n 's/^\(AMBI_[A-Z_]*\)=.*/\1/p'); do
    [ "$name" = AMBI_NVRTC ] || unset "$name"
done
unset MAKEFLAGS MFLAGS MAKELEVEL
export LC_ALL=C AMBI_CC="${CC:?}" AMBI_DEVICE=openmp AMBI_CACHE_DIR="$work/cache"
flags="${CFLAGS-} ${LDFLAGS-}"
strict='-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual -Wstrict-prototypes -Wmissing-prototypes -Werror'

# Says that a part of the test is left out, and is false. CI fails on a reason that it does not expect.
omit() { echo "OMITTED: $*" && false; }
have() { command -v "$1" >/dev/null 2>&1 || omit "there is no $1"; }
is_shared() { [ -e "$builddir/.libs/libambi.so" ]; }
is_sanitized() { case "$CC $flags" in *-fsanitize*) return 0 ;; *) return 1 ;; esac; }
is_clang() { $1 -dM -E -x c /dev/null | grep -q __clang__; }

# The compiler of the other family, if there is one. AMBI_TEST_OTHER_CC names another, or if it is empty, none.
other=clang
if is_clang "$CC"; then other=gcc; fi
have $other || other=
other=${AMBI_TEST_OTHER_CC-$other}

fail() {
    echo "FAILED: $*"
    tail -n 40 out err 2>/dev/null
    exit 1
}

# Runs a command, which must end with that status. Its output is in the files out and err.
exits() {
    expected=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [ "$status" = "$expected" ] || fail "status $status, not $expected, from: $*"
}

# Runs a command that must succeed with nothing on stderr.
quietly() {
    exits 0 "$@"
    [ ! -s err ] || fail "messages from: $*"
}

holds() { grep -qF -e "$2" "$1" || fail "$1 lacks: $2"; }
lacks() { if grep -qF -e "$2" "$1"; then fail "$1 has: $2"; fi; }
counts() { [ "$(grep -cF -e "$3" "$2")" = "$1" ] || fail "$2 should have $1 lines with: $3"; }

# The number of the line of a file that has some text.
line_of() { grep -nF -e "$2" "$1" | cut -d: -f1; }

# The compiler with the flags that pkg-config gives, and nothing else of ambicc.
plain_cc() { eval "$("$ambicc" --show $flags "$@")"; }
