import os
from pathlib import Path
from typing import List

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

from spack.package import (
    Executable,
    SkipTest,
    cache_extra_test_sources,
    conflicts,
    depends_on,
    install,
    license,
    requires,
    run_after,
    variant,
    version,
    when,
    working_dir,
)

CHECKOUT = Path(__file__).resolve().parents[5]


class Tilemul(CMakePackage, CudaPackage, ROCmPackage):
    """Dense matrix multiplication for Kokkos: a library, and a mini-app that compares
    backends, validates every result and screens the nodes of an allocation."""

    # The source is the commit at which the checkout that holds this recipe stands.
    git = CHECKOUT.as_uri()
    version("develop")

    license("BSD-3-Clause")

    variant("openmp", default=True, description="Build the OpenMP backend")
    variant("threads", default=False, description="Build the Threads backend, in place of OpenMP")
    variant("sycl", default=False, description="Build the SYCL backend")
    variant("mpi", default=False, description="Screen all ranks of a job with compare and soak")
    variant("scalapack", default=False, when="+mpi", description="Build tilemul distributed")
    variant("benchmarks", default=False, description="Install the benchmarks")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")

    depends_on("kokkos@3.4: +serial")
    depends_on("kokkos-kernels +blas")
    depends_on("blas")
    depends_on("cli11@2.1:")
    depends_on("fast-float")
    depends_on("fmt@9:")
    depends_on("hwloc@2.1:")
    depends_on("nlohmann-json@3.11:")
    depends_on("zlib-api")
    depends_on("mpi", when="+mpi")
    depends_on("scalapack", when="+scalapack")
    depends_on("benchmark@1.7:", when="+benchmarks")
    depends_on("googletest@1.12: +gmock", type="test")

    # The baseline must be a fair one: a tuned BLAS, on the same threads as our kernels.
    conflicts("^[virtuals=blas] netlib-lapack", msg="the reference BLAS is no fair baseline")
    depends_on("kokkos ~openmp", when="~openmp")
    with when("+openmp"):
        depends_on("kokkos +openmp")
        depends_on("kokkos-kernels +openmp")
        for blas in ("amdblis", "armpl-gcc", "blis", "intel-oneapi-mkl", "nvpl-blas", "openblas"):
            requires(f"^{blas} threads=openmp", when=f"^[virtuals=blas] {blas}")

    depends_on("kokkos ~threads", when="~threads")
    with when("+threads"):
        conflicts("+openmp", msg="Kokkos has either OpenMP or Threads: add ~openmp")
        depends_on("kokkos +threads")
        depends_on("kokkos-kernels +threads")

    depends_on("kokkos ~rocm", when="~rocm")
    with when("+rocm"):
        conflicts("+cuda", msg="Kokkos has one kind of GPU at a time")
        depends_on("kokkos +rocm +pic ~cmake_lang")
        depends_on("kokkos-kernels +rocblas")
        for target in ROCmPackage.amdgpu_targets:
            depends_on(f"kokkos amdgpu_target={target}", when=f"amdgpu_target={target}")

    depends_on("kokkos ~sycl", when="~sycl")
    with when("+sycl"):
        for other in ("+cuda", "+rocm"):
            conflicts(other, msg="Kokkos has one kind of GPU at a time")
        requires("%cxx=oneapi", msg="SYCL needs Intel's compiler")
        depends_on("kokkos +sycl +pic %cxx=oneapi")
        depends_on("kokkos-kernels %cxx=oneapi")

    depends_on("kokkos ~cuda", when="~cuda")
    with when("+cuda"):
        conflicts("cuda_arch=none", msg="name the GPU, as in cuda_arch=90")
        depends_on("cuda@12:")
        depends_on("kokkos +cuda +pic ~cmake_lang")
        depends_on("kokkos +wrapper", when="%cxx=gcc")
        depends_on("kokkos +cuda_lambda", when="^kokkos@:4")
        depends_on("kokkos-kernels +cuda +cublas")
        for arch in CudaPackage.cuda_arch_values:
            depends_on(f"kokkos cuda_arch={arch}", when=f"cuda_arch={arch}")
            depends_on(f"kokkos-kernels cuda_arch={arch}", when=f"cuda_arch={arch}")

    sanity_check_is_file = ["bin/tilemul", "include/tilemul/tilemul.hpp"]
    test_requires_compiler = True

    def cmake_args(self) -> List[str]:
        # The compiler is not set to nvcc_wrapper: Kokkos's CMake package sends the few files
        # that use Kokkos there, and the others compile much faster without it.
        args = [
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            self.define("KokkosKernels_ROOT", self.spec["kokkos-kernels"].prefix),
            self.define("TILEMUL_ENABLE_TESTS", self.run_tests),
            self.define("TILEMUL_ENABLE_SCALAPACK", self.spec.satisfies("+scalapack")),
            self.define_from_variant("TILEMUL_ENABLE_MPI", "mpi"),
            self.define_from_variant("TILEMUL_ENABLE_BENCHMARKS", "benchmarks"),
        ]
        if self.spec.satisfies("+scalapack"):
            libraries = self.spec["scalapack"].libs
            args.append(self.define("TILEMUL_SCALAPACK_LIBRARIES", libraries.joined(";")))
        if self.spec.satisfies("+cuda"):
            args += [
                self.define("CMAKE_CUDA_COMPILER", self.spec["cuda"].prefix.bin.nvcc),
                self.define("CMAKE_CUDA_HOST_COMPILER", self.compiler.cxx),
                self.define_from_variant("CMAKE_CUDA_ARCHITECTURES", "cuda_arch"),
            ]
        has_hip_compiler = self.spec.satisfies("%cxx=clang") or self.spec.satisfies("%cxx=rocmcc")
        if self.spec.satisfies("+rocm") and not has_hip_compiler:
            args.append(self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc))
        return args

    @run_after("install", when="+benchmarks")
    def install_benchmarks(self) -> None:
        install(os.path.join(self.build_directory, "bin", "*_benchmark"), self.prefix.bin)

    @run_after("install")
    def keep_example(self) -> None:
        cache_extra_test_sources(self, "examples/consumer")

    def test_compare(self) -> None:
        """validate every kernel on every backend"""
        tilemul = Executable(self.prefix.bin.tilemul)
        output = tilemul("--type=f32,f64,i32", "--size=129x129x67", "--repeat=1", output=str)
        assert "RESULT PASS" in output, output

    def test_library(self) -> None:
        """build and run a program that calls the installed library"""
        source = os.path.join(self.test_suite.current_test_cache_dir, "examples", "consumer")
        cmake = Executable(self.spec["cmake"].prefix.bin.cmake)
        with working_dir("consumer", create=True):
            cmake(source, f"-Dtilemul_ROOT={self.prefix}")
            cmake("--build", ".")
            Executable("./consumer")()

    def test_soak(self) -> None:
        """screen two ranks"""
        self.expect_pass_on_two_ranks("+mpi", "soak", "--duration=1s", "--size=256")

    def test_distributed(self) -> None:
        """multiply across two ranks"""
        self.expect_pass_on_two_ranks("+scalapack", "distributed", "--size=301")

    def expect_pass_on_two_ranks(self, feature: str, *arguments: str) -> None:
        if not self.spec.satisfies(feature):
            raise SkipTest(f"needs {feature}")
        mpiexec = Executable(self.spec["mpi"].prefix.bin.mpiexec)
        output = mpiexec("-n", "2", self.prefix.bin.tilemul, *arguments, output=str)
        assert "RESULT PASS" in output, output
