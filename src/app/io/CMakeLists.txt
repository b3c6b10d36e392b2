find_package(FastFloat REQUIRED)
find_package(ZLIB REQUIRED)

tilemul_add_library(tilemul_io STATIC
  array.cpp
  decode.cpp
  lines.cpp
  mtx.cpp
  mtx_header.cpp
  npy.cpp
  npy_header.cpp
  number.cpp
  pipeline.cpp
  read.cpp
  reader.cpp
  source.cpp
  storage.cpp
  write.cpp
  table/cells.cpp
  table/dialect.cpp
  table/header.cpp
  table/index_column.cpp
  table/layout.cpp
  table/row_parser.cpp
  table/sample.cpp
  table/size_line.cpp
  table/table.cpp)
target_link_libraries(tilemul_io
  PUBLIC tilemul_support
  PRIVATE tilemul_machine FastFloat::fast_float Threads::Threads ZLIB::ZLIB)

if("OpenMP" IN_LIST tilemul_spaces)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  target_link_libraries(tilemul_io PRIVATE OpenMP::OpenMP_CXX)
endif()
