# Keeps the folders of src/app in layers. A folder may link only those that are added before it,
# and include only those that it links, directly or through a PUBLIC link.

set(app ${PROJECT_SOURCE_DIR}/src/app)

# Appends the folders below `parent` to `folders`, each after its own subfolders.
function(list_folders parent)
  get_directory_property(children DIRECTORY ${parent} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    list_folders(${child})
    file(RELATIVE_PATH folder ${app} ${child})
    list(APPEND folders ${folder})
  endforeach()
  set(folders ${folders} PARENT_SCOPE)
endfunction()

# Sets `result` to the folders that the targets of `folder` reach through a link property.
function(linked_folders folder property result)
  set(reached ${folder})
  get_directory_property(targets DIRECTORY ${app}/${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(libraries ${target} ${property})
    foreach(library IN LISTS libraries)
      if(NOT TARGET ${library})
        continue()
      endif()
      get_target_property(source_dir ${library} SOURCE_DIR)
      file(RELATIVE_PATH other ${app} ${source_dir})
      if(DEFINED exported_by_${other})
        list(APPEND reached ${exported_by_${other}})
      elseif(other IN_LIST folders AND NOT other STREQUAL folder)
        message(FATAL_ERROR "${target} links ${library}, but ${other}/ lies above ${folder}/")
      endif()
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES reached)
  set(${result} ${reached} PARENT_SCOPE)
endfunction()

set(folders "")
list_folders(${app})
set(graph "set(folders ${folders})\n")
foreach(folder IN LISTS folders)
  linked_folders(${folder} LINK_LIBRARIES private)
  linked_folders(${folder} INTERFACE_LINK_LIBRARIES exported)
  set(exported_by_${folder} ${exported})
  string(APPEND graph "set(visible_from_${folder} ${private} ${exported})\n")
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/graph.cmake "${graph}")

set(check -Dgraph=${CMAKE_CURRENT_BINARY_DIR}/graph.cmake
  -P ${CMAKE_CURRENT_SOURCE_DIR}/check_includes.cmake)
add_test(NAME app.layers COMMAND ${CMAKE_COMMAND} -Dapp=${app} ${check})

set(planted ${CMAKE_CURRENT_BINARY_DIR}/planted)
file(WRITE ${planted}/support/upward.hpp "#include <app/report/render/table.hpp>\n")
add_test(NAME app.layers.planted_fault COMMAND ${CMAKE_COMMAND} -Dapp=${planted} ${check})
set_tests_properties(app.layers.planted_fault PROPERTIES
  PASS_REGULAR_EXPRESSION "support/ does not link report/render/")
