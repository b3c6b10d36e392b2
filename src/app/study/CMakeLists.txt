tilemul_add_library(tilemul_study STATIC ceilings.cpp runner.cpp sampling.cpp sweep.cpp turns.cpp)
target_link_libraries(tilemul_study PUBLIC tilemul_machine tilemul_validation)
