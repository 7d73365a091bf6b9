# shellcheck shell=sh
# axpy, cg and the porting guide on one backend, which must print what one CPU thread prints.

# chain ROWS EXPONENT: the 1-D Laplacian, times a power of ten. Its right-hand side is symmetric and is zero but at the
# ends, and an iteration reaches one row further from each. So the solve takes exactly ROWS / 2 iterations.
chain() {
    matrix chain.mtx "$1 $1 $((2 * $1 - 1))"
    awk -v n="$1" -v e="$2" 'BEGIN {
        for (i = 1; i <= n; i++) { print i, i, "2e" e; if (i > 1) print i, i - 1, "-1e" e }
    }' >>chain.mtx
}

# solves ITERATIONS ARGUMENTS...
solves() {
    iterations=$1
    shift
    run "${examples:?}/cg" "$@"
    grep -qx "iterations $iterations" out || fail "expected $iterations iterations from: cg $*"
    holds "$(max_error) < 1e-9"
    grep -q "^device $AMBI_DEVICE:" err || fail "cg does not name $AMBI_DEVICE"
}

check_iterations() {
    # On both sides of where the recorded batches of 16 end.
    for half in 1 15 16 17 33; do
        chain $((2 * half)) 0
        solves "$half" chain.mtx
    done
    solves 33 --max-iterations 33 chain.mtx
    refused "no convergence in 32 iterations" "$examples/cg" --max-iterations 32 chain.mtx
    refused "no convergence in 5 iterations: the relative residual is 0.17," "$examples/cg" --max-iterations 5 chain.mtx

    for exponent in 200 -200; do
        chain 20 "$exponent"
        solves 10 chain.mtx
    done

    # The preconditioner is a diagonal matrix's inverse.
    matrix diagonal.mtx "3 3 3" "1 1 2" "2 2 64" "3 3 0.125"
    solves 1 diagonal.mtx
    holds "$(max_error) == 0"
    solves 1 --poisson 1
}

check_breakdowns() {
    matrix indefinite.mtx "2 2 3" "1 1 1" "2 1 3" "2 2 2"
    refused "not positive definite, as iteration 2 shows" "$examples/cg" indefinite.mtx
    matrix singular.mtx "2 2 3" "1 1 1" "2 1 -1" "2 2 1"
    refused "not positive definite: every row adds up to 0" "$examples/cg" singular.mtx
    matrix huge.mtx "2 2 3" "1 1 1.5e308" "2 1 1e308" "2 2 1.5e308"
    refused "too large or too small" "$examples/cg" huge.mtx
}

# check_device BACKEND THREAD_COUNTS
check_device() {
    export AMBI_DEVICE="$1"
    run "$examples/axpy"
    grep -qx "y\[7\] = 21 and y.y = 256500000 on $1:[0-9]*" out || fail "axpy is wrong"

    run "${builddir:?}/tests/examples/porting"
    check_iterations
    check_breakdowns

    run env AMBI_DEVICE=openmp OMP_NUM_THREADS=1 "$examples/cg" --poisson 20
    expected=$(cat out)
    holds "$(max_error) < 1e-9"
    for threads in $2; do
        run env OMP_NUM_THREADS="$threads" OMP_WAIT_POLICY=passive "$examples/cg" --poisson 20
        prints "$expected"
    done
}
