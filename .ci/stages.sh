# The stages of .ci/run. Each starts in an empty folder, and stands for as many configurations as can share one build.
# shellcheck shell=bash disable=SC2034,SC2154 # .ci/run reads the lists, and sets root, work and cores.

# The longest come first, so that no core idles at the end.
stages=(quickstart sanitize distcheck tidy aarch64 new_gcc new_clang tsan install format scripts manuals)

# Beyond those that quickstart installs.
packages=(git g++ clang libomp-dev libclang-rt-dev clang-format clang-tidy shellcheck pyflakes3 pycodestyle groff-base
    cmake gdb gfortran locales environment-modules libopenmpi-dev openmpi-bin libpng-dev libmpfr-dev
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)

# From conda-forge. Raise the compilers' versions as new ones come out.
new_gcc=(gcc=16 gxx=16 check)
new_clang=(clang=23 clangxx=23 llvm-openmp=23 check)
cuda_parts=(cuda-nvcc-impl cuda-nvrtc-dev cuda-cccl cuda-cudart-dev cuda-cudart-static cuda-driver-dev)

# A test that skips, or omits a part, for any other reason fails its stage.
excuses='there is no GPU|memory is too short|a debugger may not run programs here'

tarball=$work/setup/source
minimal=(--without-mpi --without-png --without-fortran)
# CUB's code takes half a minute for each GPU.
one_gpu=(--with-cuda --with-cuda-arch=90)

fail() { echo "$*" >&2 && return 1; }
tracked() { git -C "$root" -c safe.directory="$root" ls-files -- "$@"; }
build() { make -s -j "$cores" LIBTOOLFLAGS=--quiet "$@"; }
# Libtool starts a shell for each file, and dash starts soonest.
configure() { CONFIG_SHELL=/bin/dash dash "$tarball/configure" --quiet --enable-werror --disable-dependency-tracking "$@"; }

# Prints the folder that holds these packages from conda-forge. It is kept between runs.
conda_folder() {
    local cache=${XDG_CACHE_HOME:-$HOME/.cache}/ambi-ci folder
    folder=$cache/${1/=/-}-$(cksum <<<"$*" | cut -d ' ' -f 1)
    if [ ! -f "$folder/complete" ]; then
        rm -rf "$folder" && mkdir -p "$cache"
        flock "$cache/lock" micromamba create -q -y -p "$folder" -c conda-forge "$@" >&2 || return
        touch "$folder/complete"
    fi
    echo "$folder"
}

# Sets CUDA_HOME to a toolkit from conda-forge, if the machine has none.
find_cuda() {
    if command -v nvcc >/dev/null || [ -x "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" ]; then return; fi
    CUDA_HOME=$(conda_folder cuda-version=13.0 "${cuda_parts[@]}" libcublas-dev) && export CUDA_HOME
}

# Fails if a test's log under this folder tells of a skip or an omission that has no excuse.
check_skips() {
    if grep -RE --include='*.log' '^(SKIP|OMITTED): ' tests | grep -vE "$excuses"; then
        fail "these did not run in full"
    fi
}

# Runs the tests whose names match an extended regular expression, or with -v the others.
run_tests() {
    local chosen
    # shellcheck disable=SC2016 # For make.
    chosen=$(make -s -f Makefile -f - list <<<'list: ; @printf "%s\n" $(TESTS)' | grep -E "$@" | xargs)
    build check TESTS="$chosen" noinst_PROGRAMS= "${only[@]}"
    check_skips
}

# Most stages build from this. It is made with every option off, so they also show that no option changes its contents.
make_tarball() {
    "$root/configure" --quiet --without-cuda --without-check --disable-shared "${minimal[@]}"
    make -s dist
    mkdir "$tarball"
    tar -x -z -f ambi-*.tar.gz -C "$tarball" --strip-components=1
}

# What a new user runs, from the clone: gcc -O2, with CUDA, and every test.
stage_quickstart() {
    ln -s "$root/build/tests" "$root/build/examples" .
    flock "$work/build.lock" "$root/quickstart" check --enable-werror "${one_gpu[@]}" CFLAGS=-O2
    flock "$work/build.lock" "$root/quickstart" | grep '^iterations [1-9]'
    check_skips
}

# The tests that spend their time in ambi's own code, and not in compilers; and then libFuzzer, from the inputs of the
# front end's tests, with a fixed seed and count. They run from the tarball, which they must leave as it was, and
# `make distclean` must then remove all that they made.
stage_sanitize() {
    # The check of function types is only for C++, and needs a runtime that the C compiler does not link.
    local sanitizers='-fsanitize=address,undefined -fno-sanitize=function'
    local flags="-O1 -gline-tables-only $sanitizers -fno-sanitize-recover=all"
    local only=(check_PROGRAMS='tests/suite/run tests/process/scenario tests/strict/run')
    configure CC=clang CXX=clang++ --disable-shared --without-cuda "${minimal[@]}" CFLAGS="$flags" \
        CPPFLAGS=-DAMBI_LANG_SEPARATE_BLOCKS LDFLAGS="$sanitizers"
    build libambi-lang.la CFLAGS="$flags -fsanitize=fuzzer-no-link"
    build examples/cg tests/lang/run tests/lang/fuzz
    build tests/process/scenario tests/strict/run CFLAGS="$flags -O0" # The suite has the vectorised loops.
    export LSAN_OPTIONS=suppressions=$root/.ci/leaks.supp:print_suppressions=0
    # LLVM 14 takes some of glibc's thread-local blocks for an older layout, by their address, and its leak check crashes.
    export ASAN_OPTIONS=intercept_tls_get_addr=0
    run_tests -e 'suite/openmp|cli/(ambicc|info)|process/(openmp|plugins|variables|cgroups)' \
        -e 'matrix_market|strict/reports|files/refusals'

    mkdir corpus
    SAMPLE_CORPUS=corpus tests/lang/run
    echo "PASS: lang/run"
    tests/lang/fuzz -seed=1 -runs=10000 -max_len=4096 -timeout=60 -verbosity=0 -print_final_stats=1 corpus
    echo "PASS: lang/fuzz"
    rm -r corpus

    if find "$tarball" -newer config.status | grep .; then fail "the tests wrote these"; fi
    build distcleancheck
}

# OpenMP's runtimes are not instrumented, so their threads would give false reports. The tests' own threads remain.
stage_tsan() {
    local topic
    configure CC=clang --without-cuda "${minimal[@]}" CFLAGS='-O0 -gline-tables-only -fsanitize=thread'
    build libambi.la tests/suite/run
    for topic in $(cd "$tarball/tests" && grep -l pthread suite/*.c algorithm/*.c); do
        AMBI_DEVICE=openmp OMP_NUM_THREADS=1 TSAN_OPTIONS=halt_on_error=1 CK_RUN_CASE=${topic#*/} tests/suite/run |
            grep '^100%: Checks: [1-9]'
        echo "PASS: ${topic%.c}"
    done
}

# with_compiler FOLDER CC CXX: what depends on the user's compiler, namely the macros and the bits of the host's loops.
with_compiler() {
    local only=(check_PROGRAMS=tests/suite/run)
    export PATH=$1/bin:$PATH PKG_CONFIG_PATH=$1/lib/pkgconfig AMBI_TEST_KERNELS=28 AMBI_TEST_OTHER_CC=''
    configure CC="$2" CXX="$3" --enable-openmp --with-check --without-cuda "${minimal[@]}" CFLAGS=-O2 \
        LDFLAGS="-Wl,-rpath,$1/lib"
    build libambi.la CFLAGS=-O0
    run_tests 'suite/openmp|macros/|differential/cpu'
}

stage_new_gcc() {
    local folder
    folder=$(conda_folder "${new_gcc[@]}")
    with_compiler "$folder" gcc g++
}

stage_new_clang() {
    local folder
    folder=$(conda_folder "${new_clang[@]}")
    with_compiler "$folder" clang clang++
}

# A node with a C compiler and little else can be configured. Then `make distcheck`, with no OpenMP and the oldest major
# release of the toolkit, for a static library that plain `pkg-config --libs` must serve.
stage_distcheck() {
    local toolkit options=(--disable-openmp --without-check "${minimal[@]}" CFLAGS=-O0)
    toolkit=$(conda_folder cuda-version=12.4 "${cuda_parts[@]}")
    if configure --with-cuda=/nonexistent 2>refusal; then fail "configure went on without the CUDA asked for"; fi
    grep 'CUDA was asked for' refusal
    "$tarball/configure" --without-cuda "${options[@]}" PKG_CONFIG=false CXX=no-such-compiler >summary 2>&1
    grep 'Tests  *off' summary
    grep 'WARNING: .* one thread' summary
    options+=(--quiet --enable-werror --disable-shared --with-cuda="$toolkit" --with-cuda-arch=70 NVCCFLAGS=-Xptxas=-O0)
    build distcheck DISTCHECK_CONFIGURE_FLAGS="${options[*]}" TESTS=tests/cli/info.test check_PROGRAMS= noinst_PROGRAMS=
}

# Unpacks Check for arm64 into ./arm64, with package lists of its own, so that the system's architectures stay as they are.
fetch_arm64_check() {
    local package apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "APT::Sandbox::User=$(id -un)"
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/lists" -o Dir::State::Status=/dev/null)
    mkdir -p lists/partial
    "${apt[@]}" update || true
    "${apt[@]}" download check libsubunit-dev libsubunit0
    for package in *.deb; do dpkg -x "$package" arm64; done
}

stage_aarch64() {
    local topic libraries=$PWD/arm64/usr/lib/aarch64-linux-gnu qemu=(qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu)
    fetch_arm64_check
    configure --host=aarch64-linux-gnu --build="$("$tarball/build-aux/config.guess")" "${minimal[@]}" CFLAGS=-O2 \
        --without-mpfr CHECK_CFLAGS="-isystem $PWD/arm64/usr/include" CHECK_LIBS="-L$libraries -lcheck_pic -l:libsubunit.a -lm"
    build libambi-lang.la CFLAGS=-O0
    build noinst_PROGRAMS=
    build tests/suite/run
    AMBI_DEVICE=openmp ./libtool --mode=execute "${qemu[@]}" tests/suite/run
    echo "PASS: suite/openmp"
    # The other topics would spend a minute on the same loops.
    for topic in accumulators atomics batches float_modes graphs mappings memory streams; do
        AMBI_DEVICE=strict CK_RUN_CASE=$topic.c ./libtool --mode=execute "${qemu[@]}" tests/suite/run |
            grep '^100%: Checks: [1-9]'
    done
    echo "PASS: suite/strict"
    build tests/math/same
    ./libtool --mode=execute "${qemu[@]}" tests/math/same 16000 | diff - "$tarball/tests/math/digests"
    echo "PASS: math"
    # Tuning flags bring SVE, and instructions for complex numbers that fuse.
    PKG_CONFIG_PATH=$PWD "$tarball/tests/differential/run" --kernels 28 --device openmp/base,openmp/plain --runner "${qemu[*]}" \
        --cc 'aarch64-linux-gnu-gcc -O3 -mcpu=neoverse-v1' --cc 'aarch64-linux-gnu-gcc -O2 -march=armv8.3-a'
    echo "PASS: differential"
}

exported() { nm -D --defined-only "$1" | awk '$2 != "A" { print $3 }' | LC_ALL=C sort; }

check_symbols() {
    local plugin name
    readelf -d "$1/libambi.so" | grep -F 'soname: [libambi.so.1]'
    # tests/math links to each of the functions on vectors.
    exported "$1/libambi.so" | grep -v '^_ZGV.*_ambi_.*@@AMBI_1\.1$' | diff -u "$root/packaging/libambi.symbols" - ||
        fail "A symbol (-) may never go. A new one (+) goes into packaging/libambi.symbols, and is then kept for good."
    if grep -v '^ambi_.*@@AMBI_' "$root/packaging/libambi.symbols"; then fail "these lack the prefix or a version"; fi
    if readelf -d "$1/libambi.so" "$1"/ambi/*.so | grep -E 'NEEDED.*(cuda|nvrtc|mpi)'; then fail "these are linked"; fi
    for plugin in "$1"/ambi/*.so; do exported "$plugin" | diff -u <(echo ambi_backend_entry) -; done
    while IFS=@ read -r name _; do
        [[ $name == *_ ]] || grep -qw "$name" "$root/tests/install/user.cc" || fail "tests/install/user.cc lacks $name"
    done <"$root/packaging/libambi.symbols"
}

# Builds and runs the first C program that the standard input holds, with the installed tree $1 and no other variable.
check_program() {
    cat >program.c
    # shellcheck disable=SC2016 # For the inner shell.
    env -i PATH=/usr/bin:/bin PKG_CONFIG_PATH="$1/lib/pkgconfig" \
        sh -c 'cc -O2 -Wall -Wextra -Werror program.c $(pkg-config --cflags --libs ambi) -lm -o program && ./program'
}

# Installs quickstart's build through DESTDIR, and uses the tree after moving it.
stage_install() {
    local tree
    tree=$(mktemp -d)/moved
    # shellcheck disable=SC2064 # The variable is gone by then.
    trap "rm -rf '${tree%/*}'" EXIT
    exec 9>"$work/build.lock" && flock 9
    "$root/quickstart" >/dev/null
    build -C "$root/build" install DESTDIR="$PWD/staged" prefix=/opt/ambi
    mv staged/opt/ambi "$tree"

    if grep -rlF -e "$root" -e /stubs "$tree"; then fail "these name the build tree or CUDA's stubs"; fi
    if find "$tree" -name '*.la' | grep .; then fail "these Libtool files were installed"; fi
    check_symbols "$tree/lib"
    awk '/^```/ && on { exit } on; /^```c$/ { on = 1 }' "$root/README.md" | check_program "$tree"
    sed -n '/^\.EX/,/^\.EE/ { /^\./d; s/\\e/\\/; p }' "$root/man/ambi.3" | check_program "$tree"
    "$root/tests/install/run" "$tree" "$tree/bin" "$tree/lib" "$tree/lib/pkgconfig" "$tree/share"

    mv "$tree" staged/opt/ambi
    build -C "$root/build" uninstall DESTDIR="$PWD/staged" prefix=/opt/ambi
    if find staged ! -type d | grep .; then fail "uninstall left these"; fi
    if tracked | grep -vE '(^|/)\.' | (cd "$tarball" && xargs ls 2>&1 >/dev/null || true) | grep .; then
        fail "the tarball lacks these"
    fi
}

# Each file gets the flags that make gives it. One that only a script compiles gets its neighbours'.
stage_tidy() {
    "$root/configure" --quiet --disable-dependency-tracking "${one_gpu[@]}" CFLAGS=-O0
    build tests/examples/inner_manual.h
    "$root/.ci/compile-commands" >compile_commands.json
    {
        tracked '*.c' | xargs -P "$cores" -I{} clang-tidy --quiet -p . "$root/{}"
        clang-tidy --quiet --checks=-cert-err58-cpp "$root/tests/install/user.cc" -- -I"$root/include"
        clang-tidy --quiet "$root/tests/emulator/faults.cu" -- -x c++ -std=c++17 -include "$root/tests/emulator/prelude.h"
    } 2>&1 | sed '/^[0-9]* warnings\{0,1\} generated\.$/d'
}

stage_format() {
    cd "$root" || exit
    tracked '*.c' '*.h' '*.cc' '*.cu' '*.cuh' ':!tests/release/*/include/*' | xargs clang-format --dry-run --Werror
}

stage_scripts() {
    cd "$root" || exit
    tracked | xargs grep -lIE '^(#!/bin/(ba)?sh|# shellcheck shell=)' | xargs shellcheck -x
    { tracked '*.py' && tracked | xargs grep -lI '^#!.*python'; } | sort -u >"$work/scripts/python"
    xargs pycodestyle --max-line-length=120 <"$work/scripts/python"
    # Spack's recipes take all their names from one `import *`, and a package imports names for others to use.
    grep -vE 'spack|__init__' "$work/scripts/python" | xargs pyflakes3
}

stage_manuals() {
    if groff -t -man -ww -z "$root"/man/*.[1-9] 2>&1 | grep .; then fail "groff finds these faults"; fi
    python3 -c 'import ast, sys; ast.parse(sys.stdin.read())' <"$root/packaging/spack/package.py"
    grep -F "version(\"$("$tarball/configure" --version | sed -n '1s/.* //p')\")" "$root/packaging/spack/package.py"
}
