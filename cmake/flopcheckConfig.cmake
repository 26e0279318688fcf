# find_package(flopcheck) gives flopcheck::plugin, for a plugin to link, and flopcheck_PLUGIN_DIR,
# the folder in which this installation finds plugins.
get_filename_component(_flopcheck_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(flopcheck_PLUGIN_DIR "${_flopcheck_prefix}/lib/flopcheck")

if(NOT TARGET flopcheck::plugin)
  add_library(flopcheck::plugin INTERFACE IMPORTED)
  # A plugin shares its process with a driver, which may need a newer C++ runtime than the system's.
  set_target_properties(flopcheck::plugin PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_flopcheck_prefix}/include"
    INTERFACE_COMPILE_FEATURES cxx_std_20
    INTERFACE_LINK_OPTIONS
      "-static-libstdc++;-static-libgcc;LINKER:--exclude-libs=ALL")
endif()
unset(_flopcheck_prefix)
