# shellcheck shell=sh
# Starting heat_mpi on this host alone, over shared memory.
[ -x "${examples:?}/heat_mpi" ] || skip "configure found no MPI"
[ -n "${MPIRUN:-}" ] || skip "configure found no mpirun"

# Other MPIs ignore these.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm_rsh_agent=false
# MPI libraries leak.
export ASAN_OPTIONS="${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0"

# heat BACKEND RANKS ARGUMENTS...
heat() {
    backend=$1 ranks=$2
    shift 2
    # shellcheck disable=SC2086 # MPIRUN may carry options.
    AMBI_DEVICE=$backend $MPIRUN -n "$ranks" "$examples/heat_mpi" "$@" </dev/null
}

# same_field BACKEND RANKS...: any number of ranks gives the bits of one rank on the CPU. Four ranks get 2, 2, 2 and 1
# of the 7 planes, and so have no interior.
same_field() {
    run heat openmp 1 --side 37 --depth 9 --steps 25
    expected=$(cat out) device=$1
    grep -qx 'checksum [0-9a-f]\{16\}' out || fail "there is no checksum"
    shift
    for count in "$@"; do
        run heat "$device" "$count" --side 37 --depth 9 --steps 25
        prints "$expected"
        grep -q "on $count ranks*, the first on $device:" err || fail "not $count ranks on $device"
        grep -q '^step [0-9.]* us, halo exchange alone [0-9.]* us' err || fail "there are no times"
    done
}
