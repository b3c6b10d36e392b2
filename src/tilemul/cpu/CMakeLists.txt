# The CPU path apart from tuned.cpp: plain C++, which never meets nvcc.
tilemul_add_library(tilemul_cpu OBJECT
  direct.cpp
  dots.cpp
  isa/generic.cpp
  lineup.cpp
  machine.cpp
  multiply.cpp
  packed.cpp
  pieces.cpp
  shares.cpp
  split.cpp
  update.cpp
  workspace.cpp)

# Loading two fields at once that the caller has just stored singly stalls a tiny product.
set_source_files_properties(multiply.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-tree-slp-vectorize>)

# Only these files get wider instructions; machine.cpp picks one at run time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  target_sources(tilemul_cpu PRIVATE isa/avx2.cpp isa/avx512.cpp)
  # -O3 would add a second copy of every tile's loop, for strides of 1, and no speed.
  set(lean $<$<CONFIG:Release>:-O2>)
  # GCC would spill indices to vector registers, and fetch them through a multiplier's port.
  set(spill_to_stack $<$<CXX_COMPILER_ID:GNU>:-mtune-ctrl=^inter_unit_moves_to_vec>)
  set_source_files_properties(isa/avx2.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;${lean}")
  set_source_files_properties(isa/avx512.cpp PROPERTIES
    COMPILE_OPTIONS "-mavx512f;${lean};${spill_to_stack}")
  set_source_files_properties(machine.cpp PROPERTIES COMPILE_DEFINITIONS TILEMUL_HAS_X86_MICROKERNELS)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  target_sources(tilemul_cpu PRIVATE isa/neon.cpp)
  set_source_files_properties(machine.cpp PROPERTIES COMPILE_DEFINITIONS TILEMUL_HAS_NEON_MICROKERNELS)
endif()
