find_package(FastFloat REQUIRED)
find_package(ZLIB REQUIRED)

tilemul_add_library(tilemul_io STATIC
  array.cpp
  decode.cpp
  input.cpp
  npy.cpp
  npy_header.cpp
  output_file.cpp
  pipeline.cpp
  read.cpp
  source.cpp
  storage.cpp
  write.cpp)
target_link_libraries(tilemul_io
  PUBLIC tilemul_study
  PRIVATE FastFloat::fast_float Threads::Threads ZLIB::ZLIB)

if("OPENMP" IN_LIST Kokkos_DEVICES)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  target_link_libraries(tilemul_io PRIVATE OpenMP::OpenMP_CXX)
endif()
