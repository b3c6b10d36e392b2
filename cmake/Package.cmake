# What an installation has besides its targets, and the archive that cpack makes of it.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tilemul)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/tilemulConfig.cmake.in
  ${PROJECT_BINARY_DIR}/tilemulConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/tilemulConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)

install(EXPORT tilemulTargets NAMESPACE tilemul:: DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/tilemulConfig.cmake
              ${PROJECT_BINARY_DIR}/tilemulConfigVersion.cmake
        DESTINATION ${package_dir})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(TILEMUL_ENABLE_APP)
  install(FILES ${PROJECT_SOURCE_DIR}/src/app/cli/completion.bash
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME tilemul)
endif()

if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
  install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)

  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git(/|$)" "^${PROJECT_SOURCE_DIR}/build/" "^${PROJECT_BINARY_DIR}/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
