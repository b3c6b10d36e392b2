# add_library and add_executable with the project's language level, include
# paths and warnings.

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
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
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
# tests keep the files apart, for the linters and for quick rebuilds.
function(tilemul_build_as_unity)
  if(NOT TILEMUL_ENABLE_TESTS)
    set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12
      UNITY_BUILD_CODE_AFTER_INCLUDE "#undef TILEMUL_INSTANTIATE")
  endif()
endfunction()

# For a target with CUDA-language files. On Hopper, wgmma needs sm_90a.
function(tilemul_target_cuda_arch target)
  string(REGEX REPLACE "^90$" 90a arch ${tilemul_cuda_arch})
  set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES OFF CUDA_STANDARD 17)
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:-gencode=arch=compute_${arch},code=sm_${arch}>)
endfunction()
