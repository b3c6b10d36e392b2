# add_library and add_executable with the project's language level, include
# paths and warnings.

string(REGEX MATCH "-fsanitize" tilemul_is_sanitized "${CMAKE_CXX_FLAGS}")

function(tilemul_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  set(warnings -Wall -Wextra -Wshadow)
  if(TILEMUL_WARNINGS_AS_ERRORS)
    list(APPEND warnings -Werror)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
  endif()
  set(with_kokkos $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,IntelLLVM>:-fopenmp-simd>)
  set(without_kokkos "")
  if("HIP" IN_LIST tilemul_spaces)
    set(with_kokkos "") # Clang 15 would make the GPU's code call OpenMP's runtime
    set(without_kokkos -xc++) # hipcc would compile every file for the GPU too
  endif()
  set(uses_kokkos $<IN_LIST:KOKKOS_DEPENDENCE,$<TARGET_PROPERTY:COMPILE_DEFINITIONS>>)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>"
    $<IF:${uses_kokkos},${with_kokkos},${without_kokkos}>
    # Clang warns of each hint that it does not need, such as to unroll a loop of one round.
    $<$<COMPILE_LANG_AND_ID:CXX,Clang,IntelLLVM>:-Wno-pass-failed>
    # Intel's compiler would flush subnormals and reorder sums.
    $<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise>)
endfunction()

function(tilemul_add_library target)
  add_library(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  tilemul_configure_target(${target})
endfunction()

function(tilemul_add_executable target)
  add_executable(${target} ${ARGN})
  tilemul_configure_target(${target})
endfunction()

# For targets of many small files, which spend their build time on the same headers. Builds with
# tests keep the files apart, for the linters and for quick rebuilds, unless a sanitizer makes
# that too slow.
function(tilemul_build_as_unity)
  if(NOT TILEMUL_ENABLE_TESTS OR tilemul_is_sanitized)
    set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24
      UNITY_BUILD_CODE_AFTER_INCLUDE "#undef TILEMUL_INSTANTIATE")
    # GCC takes the included files for headers, and would warn of their unnamed namespaces.
    set_property(TARGET ${ARGN} APPEND PROPERTY COMPILE_OPTIONS
      $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# For the references that results are checked against, which are slow to compile or to run under
# a sanitizer, and are not what it is there to test.
function(tilemul_exempt_from_sanitizers target)
  if(tilemul_is_sanitized)
    target_compile_options(${target} PRIVATE -fno-sanitize=all)
  endif()
endfunction()

# tilemul_target_cuda_arch(TARGET [WGMMA])
#
# For a target with CUDA-language files. Newer GPUs run its PTX. On Hopper, wgmma needs sm_90a.
function(tilemul_target_cuda_arch target)
  set(architectures ${tilemul_cuda_arch})
  if("WGMMA" IN_LIST ARGN AND tilemul_cuda_arch EQUAL 90)
    set(architectures 90-virtual)
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANGUAGE:CUDA>:-gencode=arch=compute_90a,code=sm_90a>)
  endif()
  set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES ${architectures} CUDA_STANDARD 17)
endfunction()
