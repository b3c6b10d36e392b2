# shellcheck shell=bash disable=SC2154 # the caller sets root, and common.sh the exit codes
# Chooses a build, finds its Kokkos, configures it and brings it up to date.

# shellcheck source=scripts/lib/common.sh
source "$root/scripts/lib/common.sh"
# shellcheck source=scripts/lib/fallback_kokkos.sh
source "$root/scripts/lib/fallback_kokkos.sh"

readonly program_packages=(g++ cmake ninja-build libcli11-dev nlohmann-json3-dev libfmt-dev
  libfast-float-dev libhwloc-dev zlib1g-dev)
readonly test_packages=(libgtest-dev libgmock-dev libbenchmark-dev libblas-test python3-numpy
  iproute2 libscalapack-openmpi-dev libopenmpi-dev openmpi-bin scalapack-mpi-test patch)

# Prints the first GPU's compute capability, such as 90, or nothing.
gpu_arch() {
  have nvidia-smi || return 0
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    sed -nE '1s/^([0-9]+)\.([0-9])$/\1\2/p' || true
}

# Sets preset, backends (as Kokkos names them), arch (of the GPU, if it matters) and build_dir.
choose_build() {
  have nvcc || PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
  preset=${TILEMUL_BUILD:-}
  arch=
  [[ $preset ]] || if have nvcc && [[ $(gpu_arch) ]]; then preset=cuda; else preset=host; fi
  case $preset in
  host | sanitize) backends='SERIAL;OPENMP' ;;
  threads) backends='SERIAL;THREADS' ;;
  serial) backends=SERIAL ;;
  cuda)
    backends='SERIAL;OPENMP;CUDA'
    have nvcc || die "$exit_environment" "the cuda build needs nvcc on PATH"
    arch=${TILEMUL_CUDA_ARCH:-$(gpu_arch)}
    [[ $arch =~ ^[0-9]{2,3}$ ]] ||
      die "$exit_usage" "set TILEMUL_CUDA_ARCH to the GPU's compute capability, such as 90${arch:+, not $arch}"
    ;;
  hip)
    backends='SERIAL;HIP'
    arch=${TILEMUL_HIP_ARCH:-gfx90a}
    [[ ${CXX:-} == *@(hipcc|clang++) ]] || CXX=hipcc # modules often export g++
    export CXX HCC_AMDGPU_TARGET=$arch
    ;;
  sycl)
    backends='SERIAL;SYCL'
    [[ ${CXX:-} == *icpx ]] || CXX=icpx
    export CXX
    ;;
  *) die "$exit_usage" "TILEMUL_BUILD must be host, cuda, hip, sycl, threads, serial or sanitize, not '$preset'" ;;
  esac
  [[ $preset != @(hip|sycl) ]] || have "$CXX" || die "$exit_environment" "the $preset build needs $CXX on PATH"
  build_dir=$root/build/$preset
}

site_has_kokkos() {
  local probe=$build_dir/kokkos_probe
  rm -rf "$probe"
  cmake -S "$root/cmake/kokkos_probe" -B "$probe" -G Ninja \
    "-DWANTED_DEVICES=$backends" >"$probe.log" 2>&1
}

# configure with_tests|without_tests
configure() {
  local packages=("${program_packages[@]}") options=() complete=true
  if [[ $1 == with_tests ]]; then
    packages+=("${test_packages[@]}")
    options+=(-DTILEMUL_ENABLE_TESTS=ON -DTILEMUL_ENABLE_BENCHMARKS=ON)
  fi
  install_packages "${packages[@]}" || complete=false
  if ! have cmake || ! have ninja; then
    die "$exit_environment" "the build needs cmake and ninja"
  fi
  # A site that brings its own Kokkos may bring the libraries too, so go on.
  if ! site_has_kokkos; then
    $complete || exit "$exit_environment"
    provide_fallback "$backends" "$arch"
    options+=("-DKokkos_DIR=$fallback_prefix/lib/cmake/Kokkos"
      "-DKokkosKernels_DIR=$fallback_prefix/lib/cmake/KokkosKernels")
  fi
  local extra
  read -ra extra <<<"${TILEMUL_CMAKE_ARGS:-}"
  say "configuring $build_dir"
  rm -rf "$build_dir"/{CMakeCache.txt,configure.log}
  logged "$build_dir/configure.log" cmake -S "$root" --preset "$preset" "${options[@]}" "${extra[@]}"
}

# What a configured build depends on, apart from the CMake files themselves.
settings() {
  echo "$root $arch ${TILEMUL_CMAKE_ARGS:-} ${CXX:-} ${Kokkos_ROOT:-} ${CMAKE_PREFIX_PATH:-}"
  cksum "$root"/scripts/lib/*.sh
}

is_configured() {
  local stamp=$build_dir/configured.$1 kokkos
  [[ -f $stamp && $(<"$stamp") == "$(settings)" && -f $build_dir/CMakeCache.txt ]] || return 1
  kokkos=$(sed -n 's/^Kokkos_DIR:[A-Z]*=//p' "$build_dir/CMakeCache.txt")
  [[ -d $kokkos ]]
}

# build with_tests|without_tests [TARGET...]
build() {
  choose_build
  mkdir -p "$build_dir" || die "$exit_environment" "cannot create $build_dir"
  {
    flock 9 # batch jobs may start together
    if ! is_configured with_tests && ! is_configured "$1"; then
      rm -f "$build_dir"/configured.*
      configure "$1"
      settings >"$build_dir/configured.$1"
    fi
    ninja -C "$build_dir" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "${@:2}" </dev/null |
      sed -u '/^ninja: \(Entering\|no work\)/d' >&2 ||
      die "$exit_environment" "the build failed"
  } 9>"$build_dir/lock"
}
