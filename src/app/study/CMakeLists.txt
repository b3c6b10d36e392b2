tilemul_add_library(tilemul_study STATIC roofs.cpp runner.cpp sampling.cpp sweep.cpp)
target_link_libraries(tilemul_study PUBLIC tilemul_machine tilemul_validation)
