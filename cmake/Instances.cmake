# The execution spaces and signatures that kernels are compiled for, and the function that
# compiles a file once for each.

# Every row of src/tilemul/core/signatures.hpp.
set(tilemul_complex_signatures cf32 cf64)
set(tilemul_narrow_signatures f16 bf16 i8)
set(tilemul_all_signatures f32 f64 i32 ${tilemul_complex_signatures} ${tilemul_narrow_signatures})
set(TILEMUL_SIGNATURES all CACHE STRING "The scalar types to compile kernels for: a list, or all")
string(REPLACE "," ";" chosen "${TILEMUL_SIGNATURES}")
if(chosen STREQUAL "all")
  set(chosen ${tilemul_all_signatures})
endif()
set(tilemul_signatures "")
foreach(signature IN LISTS tilemul_all_signatures)
  if(signature IN_LIST chosen)
    list(APPEND tilemul_signatures ${signature})
    list(REMOVE_ITEM chosen ${signature})
  endif()
endforeach()
if(chosen OR NOT tilemul_signatures)
  message(FATAL_ERROR "TILEMUL_SIGNATURES must list one or more of ${tilemul_all_signatures}, "
    "not '${TILEMUL_SIGNATURES}'")
endif()

# tilemul_require_signatures(WHO SIGNATURE...)
function(tilemul_require_signatures who)
  foreach(signature IN LISTS ARGN)
    if(NOT signature IN_LIST tilemul_signatures)
      message(FATAL_ERROR "${who} needs ${signature} in TILEMUL_SIGNATURES")
    endif()
  endforeach()
endfunction()

# Every row of src/tilemul/detail/spaces.hpp, the fastest first, if Kokkos has it.
# Kokkos_DEVICES is empty if Kokkos is built in the same tree.
set(tilemul_spaces "")
foreach(space Cuda HIP SYCL OpenMP Threads Serial)
  string(TOUPPER ${space} device)
  if(space STREQUAL "Threads" AND "PTHREAD" IN_LIST Kokkos_DEVICES) # its name in Kokkos 3.4
    list(APPEND tilemul_spaces ${space})
  elseif(device IN_LIST Kokkos_DEVICES OR Kokkos_ENABLE_${device})
    list(APPEND tilemul_spaces ${space})
  endif()
endforeach()

function(tilemul_write_config)
  list(TRANSFORM tilemul_spaces PREPEND ::tilemul::detail::spaces:: OUTPUT_VARIABLE spaces)
  list(JOIN spaces ", " spaces_in_cxx)
  list(TRANSFORM spaces REPLACE ".+" "X(\\0, T)")
  list(JOIN spaces " " each_space_in_cxx)
  list(TRANSFORM tilemul_signatures REPLACE ".+" "X(scalars::\\0)" OUTPUT_VARIABLE signatures)
  list(JOIN signatures " " signatures_in_cxx)
  set(TILEMUL_CUDA_ARCH ${tilemul_cuda_arch})
  set(TILEMUL_CUDA_VERSION ${tilemul_cuda_version})
  configure_file(${PROJECT_SOURCE_DIR}/src/tilemul/core/config.hpp.in
    ${PROJECT_BINARY_DIR}/include/tilemul/core/config.hpp)
endfunction()

# tilemul_instantiate(TARGET SOURCE [SPACES ...] [SIGNATURES ...])
#
# Adds a translation unit to TARGET for each space and each signature that is built. The unit
# defines TILEMUL_SPACE and TILEMUL_SCALAR, and includes SOURCE. Without SPACES there is one
# unit for each signature, and TILEMUL_SPACE is not defined.
function(tilemul_instantiate target source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SPACES;SIGNATURES")
  cmake_path(GET source STEM stem)
  cmake_path(GET source EXTENSION extension)
  file(RELATIVE_PATH included ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR}/${source})

  macro(tilemul_add_unit name first_line)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/instances/${name}${extension})
    file(CONFIGURE OUTPUT ${unit} CONTENT "${first_line}\
#define TILEMUL_SCALAR ::tilemul::detail::scalars::${signature}
#include <${included}> // NOLINT(bugprone-suspicious-include)
#undef TILEMUL_SCALAR
#undef TILEMUL_SPACE\n")
    target_sources(${target} PRIVATE ${unit})
  endmacro()

  foreach(signature IN LISTS tilemul_signatures)
    if(arg_SIGNATURES AND NOT signature IN_LIST arg_SIGNATURES)
      continue()
    elseif(NOT arg_SPACES)
      tilemul_add_unit(${stem}_${signature} "")
    endif()
    foreach(space IN LISTS arg_SPACES)
      tilemul_add_unit(${stem}_${space}_${signature}
        "#define TILEMUL_SPACE ::tilemul::detail::spaces::${space}\n")
      # On the host, a unit has so few kernels that reading Kokkos's headers takes much of its time.
      # A unity build therefore joins the units, in groups that still compile in seconds.
      if(space MATCHES "^(OpenMP|Threads|Serial)$")
        if(signature IN_LIST tilemul_complex_signatures)
          set_source_files_properties(${unit} PROPERTIES UNITY_GROUP host_complex)
        elseif(signature IN_LIST tilemul_narrow_signatures)
          set_source_files_properties(${unit} PROPERTIES UNITY_GROUP ${space}_narrow)
        else() # by space, because `blocked` is slower with two spaces in one unit
          set_source_files_properties(${unit} PROPERTIES UNITY_GROUP ${space}_real)
        endif()
      endif()
    endforeach()
  endforeach()
endfunction()
