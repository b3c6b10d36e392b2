find_package(fmt REQUIRED)
find_package(KokkosKernels REQUIRED)
find_package(Threads REQUIRED)

# An installed program finds the library beside it, and Kokkos and the BLAS where they were.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
function(tilemul_install_program target name)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS ${target})
  add_dependencies(tilemul_products ${target})
endfunction()

# From the bottom up: a folder may use only those that are listed before it.
# The test app.layers checks every #include against what the folder links.
add_subdirectory(support)    # errors, text, clocks, progress lines and output files
add_subdirectory(results)    # cases, records and the files that hold them
add_subdirectory(machine)    # what the hardware is, and what its sensors say
add_subdirectory(compute)    # the interface of a backend, and the matrices on it
add_subdirectory(validation) # the reference product and the error limits
add_subdirectory(study)      # sweeps and timing, for `compare`
add_subdirectory(backends)   # that interface on Kokkos, the only folder that includes it
add_subdirectory(io)         # matrix files
add_subdirectory(product)    # products of matrix files, for `multiply` and `aat`
add_subdirectory(report)     # tables, charts and documents
add_subdirectory(cluster)    # independent ranks under MPI
add_subdirectory(soak)       # checked products under sustained load, for `soak`
add_subdirectory(flags)      # main, and the parsing of command lines
add_subdirectory(cli)        # the commands of `tilemul`
if(TILEMUL_ENABLE_SCALAPACK)
  add_subdirectory(distributed) # `tilemul-distributed`: one product across ranks
endif()

tilemul_build_as_unity(tilemul_cluster tilemul_file_product tilemul_flags tilemul_io
  tilemul_machine tilemul_program tilemul_report tilemul_report_render tilemul_report_sections
  tilemul_results tilemul_study tilemul_support tilemul_validation)
