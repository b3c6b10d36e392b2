# shellcheck shell=bash disable=SC2154 # common.sh sets the exit codes
# Builds Kokkos and Kokkos Kernels 3.4.01 from Debian's source package of
# Trilinos, for machines with no Kokkos of their own. The binary packages will
# not do: they are Serial only.

readonly trilinos_archive=trilinos_13.2.0.orig.tar.gz
readonly trilinos_sha256=0ddb47784ba7b8a6b9a07a4822b33be508feb4ccd54301b2a5d10c9e54524b90
readonly cache=${TILEMUL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tilemul}
readonly spack_advice="Install Kokkos and Kokkos Kernels with Spack (spack install kokkos-kernels +blas +openmp) or load the site's modules, then run this again."

is_trilinos_archive() {
  [[ -f $1 && $(sha256sum <"$1") == "$trilinos_sha256"* ]]
}

# Downloads into the cache through private apt lists, so that the system's
# configuration stays as it is and no root is needed.
download_trilinos() {
  local apt_dir=$1/apt log=$2 keyring
  is_trilinos_archive "$cache/$trilinos_archive" && return
  say "downloading the trilinos source package (166 MB)"
  mkdir -p "$apt_dir"/{lists/partial,cache,parts}
  keyring=$(compgen -G '/usr/share/keyrings/debian-archive-keyring.gpg' ||
    compgen -G '/usr/share/keyrings/ubuntu-archive-keyring.gpg' || true)
  # shellcheck disable=SC2016 # apt expands these fields
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Created-By: Packages' | grep -E ' (main|universe)$' | sort -u |
    sed "s|^|deb-src ${keyring:+[signed-by=$keyring] }|" >"$apt_dir/sources.list" || true
  local apt=(apt-get -o "Dir::Etc::SourceList=$apt_dir/sources.list"
    -o "Dir::Etc::SourceParts=$apt_dir/parts" -o "Dir::State::Lists=$apt_dir/lists"
    -o "Dir::Cache=$apt_dir/cache")
  # Third-party repositories have no sources and fail the update.
  "${apt[@]}" update >>"$log" 2>&1 </dev/null || true
  (cd "$apt_dir" && "${apt[@]}" source --download-only trilinos) >>"$log" 2>&1 </dev/null || true
  [[ -f $apt_dir/$trilinos_archive ]] ||
    die "$exit_environment" "apt did not deliver $trilinos_archive (see $log). $spack_advice"
  is_trilinos_archive "$apt_dir/$trilinos_archive" ||
    die "$exit_environment" "$trilinos_archive does not have the expected SHA-256, $trilinos_sha256"
  mv "$apt_dir/$trilinos_archive" "$cache/"
}

# Kokkos 3.4 predates CUDA 13 and every GPU after compute capability 8.6.
adapt_kokkos_to_cuda() {
  local kokkos=$1 arch=$2
  local backend=$kokkos/core/src/Cuda
  sed -i "s/sm_35/sm_$arch/" "$kokkos/bin/nvcc_wrapper"
  # No code depends on the AMPERE86 option, so it can stand for any GPU.
  sed -i "s/sm_86/sm_$arch/" "$kokkos/cmake/kokkos_arch.cmake"
  ((arch <= 86)) ||
    sed -i "s/case 86:/& case $arch:/" "$backend/Kokkos_Cuda_BlockSize_Deduction.hpp"
  sed -i '0,/^#ifdef KOKKOS_ENABLE_CUDA$/s//#if 0/' "$backend/Kokkos_Cuda_Half.hpp"
  if (($(nvcc --version | sed -nE 's/.*release ([0-9]+).*/\1/p') >= 13)); then
    sed -i '/cudaMemPrefetchAsync/s/space.cuda_device()/cudaMemLocation{cudaMemLocationTypeDevice, &}, 0/' \
      "$backend/Kokkos_CudaSpace.cpp"
    sed -i '/cudaGraphAddDependencies/s/, 1)/, nullptr, 1)/' "$backend/Kokkos_Cuda_Graph_Impl.hpp"
  fi
}

# It knows no AMD GPU after gfx908, whose option can stand for any.
adapt_kokkos_to_hip() { sed -i "s/gfx908/$2/" "$1/cmake/kokkos_arch.cmake"; }

# It was written for a draft of SYCL 2020, and takes only GPUs.
adapt_kokkos_to_sycl() {
  local source=$1/core/src
  sed -i 's/sycl::ONEAPI::experimental/sycl::ext::oneapi::experimental/; s/sycl::ONEAPI::/sycl::/g' \
    "$source/impl/Kokkos_Memory_Fence.hpp" "$source/setup/Kokkos_Setup_SYCL.hpp"
  sed -i 's/device.is_host()/false/; s/device_type::gpu/device_type::all/' \
    "$source/SYCL/Kokkos_SYCL.cpp" "$source/impl/Kokkos_Core.cpp"
  grep -rl CL/sycl.hpp "$source" | xargs sed -i 's,CL/sycl.hpp,sycl/sycl.hpp,'
  # It would describe the device on standard output.
  sed -i '/std::cout << SYCL::SYCLDevice(d)/d' "$source/SYCL/Kokkos_SYCL_Instance.cpp"
}

# build_fallback PREFIX BACKENDS ARCH
build_fallback() {
  local prefix=$1 backends=$2 arch=$3
  local work=$prefix.work log=$prefix.log
  rm -rf "$prefix" "$work" "$log"
  mkdir -p "$work"
  download_trilinos "$work" "$log"
  say "building Kokkos and Kokkos Kernels into $prefix (once; a few minutes)"
  tar -xzf "$cache/$trilinos_archive" -C "$work" --strip-components=2 \
    --wildcards --no-wildcards-match-slash '*/packages/kokkos' '*/packages/kokkos-kernels'

  local common=(-G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON "-DCMAKE_INSTALL_PREFIX=$prefix"
    -DCMAKE_INSTALL_LIBDIR=lib)
  local kokkos=() backend
  for backend in ${backends//;/ }; do
    kokkos+=("-DKokkos_ENABLE_${backend/THREADS/PTHREAD}=ON")
  done
  local kernels=("-DKokkos_DIR=$prefix/lib/cmake/Kokkos" -DKokkosKernels_ADD_DEFAULT_ETI=OFF
    -DKokkosKernels_ENABLE_TPL_BLAS=ON -DBLAS_LIBRARIES=openblas)
  case $backends in
  *CUDA)
    adapt_kokkos_to_cuda "$work/kokkos" "$arch"
    kokkos+=(-DKokkos_ENABLE_CUDA_LAMBDA=ON -DKokkos_ARCH_AMPERE86=ON)
    kernels+=(-DKokkosKernels_ENABLE_TPL_CUBLAS=ON -DKokkosKernels_ENABLE_TPL_CUSPARSE=OFF)
    ;;
  *HIP)
    adapt_kokkos_to_hip "$work/kokkos" "$arch"
    kokkos+=(-DKokkos_ARCH_VEGA908=ON)
    ;;
  *SYCL)
    adapt_kokkos_to_sycl "$work/kokkos"
    common+=("-DCMAKE_CXX_FLAGS=${CXXFLAGS:-} -fp-model=precise")
    ;;
  esac
  logged "$log" cmake -S "$work/kokkos" -B "$work/kokkos.build" "${common[@]}" "${kokkos[@]}"
  logged "$log" cmake --build "$work/kokkos.build" --target install
  logged "$log" cmake -S "$work/kokkos-kernels" -B "$work/kernels.build" "${common[@]}" "${kernels[@]}"
  logged "$log" cmake --build "$work/kernels.build" --target install
  rm -rf "$work"
  # Written last: an interrupted build starts afresh.
  touch "$prefix/complete"
}

# provide_fallback BACKENDS ARCH: sets fallback_prefix to a finished installation.
provide_fallback() {
  local backends=$1 arch=$2 last=${1##*;} key
  have apt-get ||
    die "$exit_environment" "CMake finds no Kokkos with the backends needed. $spack_advice"
  install_packages libopenblas-openmp-dev gfortran || exit "$exit_environment"
  key=$({
    declare -f build_fallback "adapt_kokkos_to_${last,,}" || true
    "${CXX:-c++}" -dumpfullversion -dumpversion -dumpmachine
    [[ $backends != *CUDA ]] || nvcc --version
  } | sha256sum | cut -c 1-12)
  fallback_prefix=$cache/kokkos-${last,,}$arch-$key
  [[ -f $fallback_prefix/complete ]] && return
  mkdir -p "$cache" || die "$exit_environment" "cannot create $cache; set TILEMUL_CACHE to a writable folder"
  {
    flock 8
    [[ -f $fallback_prefix/complete ]] || build_fallback "$fallback_prefix" "$backends" "$arch"
  } 8>"$cache/lock"
}
