# shellcheck shell=sh
# Puts the fake driver, which fake.h describes, in front of any real one.
# shellcheck source=tests/process/common.sh
. "${srcdir:?}/tests/process/common.sh"
[ -f "$builddir/tests/driver/libcuda.so.1" ] || skip "the fake driver needs a build with CUDA"
export LD_LIBRARY_PATH="$builddir/tests/driver${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
unset AMBI_DEVICE CUDA_VISIBLE_DEVICES LOCAL_RANK SLURM_LOCALID
