"""The Spack recipe. docs/installing.md says how to use it."""

import os

from spack_repo.builtin.build_systems.autotools import AutotoolsPackage
from spack_repo.builtin.build_systems.cuda import CudaPackage

from spack.package import *


class Ambi(AutotoolsPackage, CudaPackage):
    """A compute runtime in C: one loop, one binary, on a CUDA GPU or on every core."""

    # The tarball comes from the current folder. A site that hosts it puts its address and checksum here.
    url = f"file://{os.getcwd()}/ambi-1.1.0.tar.gz"
    manual_download = True

    license("MIT")

    version("1.1.0")

    variant("shared", default=True, description="Build a shared library with plug-ins, not a static one")
    variant("openmp", default=True, description="Run CPU loops on every core")
    variant("fortran", default=False, description="Build the Fortran module, and not only install its source")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cuda@12:", when="+cuda")
    depends_on("pkgconfig", type="build")
    depends_on("check@0.15:", type="test")
    depends_on("python@3:", type="test")

    def configure_args(self):
        args = ["--without-mpi", "--without-png"] + self.with_or_without("fortran")
        args += self.enable_or_disable("shared") + self.enable_or_disable("openmp")
        if not self.spec.satisfies("+cuda"):
            return args + ["--without-cuda"]
        args.append(f"--with-cuda={self.spec['cuda'].prefix}")
        targets = self.spec.variants["cuda_arch"].value
        if "none" not in targets:
            args.append("--with-cuda-arch=" + ",".join(targets))
        return args
