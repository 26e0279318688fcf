# Each folder is a backend.
file(GLOB backends CONFIGURE_DEPENDS */plugin/CMakeLists.txt)
foreach(backend IN LISTS backends)
  cmake_path(GET backend PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

install(FILES plugin.h plugin_kit.hpp DESTINATION include/flopcheck)
