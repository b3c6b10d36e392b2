# The CPU path apart from tuned.hpp: plain C++, which nvcc need not compile.
tilemul_add_library(tilemul_cpu OBJECT
  batch.cpp
  direct.cpp
  dot_products.cpp
  engine_driver.cpp
  interleaved.cpp
  isa/generic.cpp
  iteration_space.cpp
  machine.cpp
  multiply.cpp
  outer_products.cpp
  packed.cpp
  split_k.cpp
  staged.cpp
  staging.cpp
  team.cpp
  update.cpp
  widened.cpp
  work_stealing.cpp
  workspace.cpp)

# The SLP vectorizer would load two fields of a Problem at once, just after the caller has stored
# them one by one. That defeats store forwarding, and the stall shows in a tiny product.
set_source_files_properties(multiply.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-tree-slp-vectorize>)

# -O3 would add a second copy of many loops, for strides of 1, and gain no speed.
set(lean $<$<CONFIG:Release>:-O2>)
set_source_files_properties(batch.cpp engine_driver.cpp isa/generic.cpp staged.cpp staging.cpp
  PROPERTIES COMPILE_OPTIONS "${lean}")

# Only these files get wider instructions; machine.cpp picks one at run time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  target_sources(tilemul_cpu PRIVATE isa/avx2.cpp isa/avx512.cpp)
  # GCC would spill indices to vector registers, and moving them back takes a port from the FMAs.
  set(spill_to_stack $<$<CXX_COMPILER_ID:GNU>:-mtune-ctrl=^inter_unit_moves_to_vec>)
  set_source_files_properties(isa/avx2.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;${lean}")
  set_source_files_properties(isa/avx512.cpp PROPERTIES
    COMPILE_OPTIONS "-mavx512f;${lean};${spill_to_stack}")
  set_source_files_properties(machine.cpp PROPERTIES COMPILE_DEFINITIONS TILEMUL_HAS_X86_MICROKERNELS)

  # A matrix engine is left out if the assembler is too old for it.
  include(CheckCXXSourceCompiles)
  function(tilemul_add_engine name instruction)
    string(TOUPPER TILEMUL_HAS_${name} has_engine)
    set(flags -mavx512f -mavx512bw -mavx512vl -mavx512vnni)
    list(JOIN flags " " CMAKE_REQUIRED_FLAGS)
    check_cxx_source_compiles("int main() { asm(\"${instruction}\"); }" ${has_engine})
    if(${has_engine})
      target_sources(tilemul_cpu PRIVATE isa/${name}.cpp)
      set_source_files_properties(isa/${name}.cpp PROPERTIES
        COMPILE_OPTIONS "${flags};${lean};${spill_to_stack}")
      set_property(SOURCE machine.cpp APPEND PROPERTY COMPILE_DEFINITIONS ${has_engine})
    endif()
  endfunction()
  tilemul_add_engine(vnni "vpdpbusd %zmm0, %zmm0, %zmm0")
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    tilemul_add_engine(amx tilerelease)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  target_sources(tilemul_cpu PRIVATE isa/neon.cpp)
  set_source_files_properties(machine.cpp PROPERTIES COMPILE_DEFINITIONS TILEMUL_HAS_NEON_MICROKERNELS)
endif()

# This code runs on callers' stacks. If one is too small, its guard page must not be stepped over.
target_compile_options(tilemul_cpu PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fstack-clash-protection>)
