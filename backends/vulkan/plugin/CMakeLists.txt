if(NOT FLOPCHECK_VULKAN)
  flopcheck_plugin_left_out(vulkan "FLOPCHECK_VULKAN was off")
  return()
endif()

find_program(FLOPCHECK_GLSLANG NAMES glslang glslangValidator)
find_path(VULKAN_HEADERS_DIR vulkan/vulkan_core.h)
if(NOT FLOPCHECK_GLSLANG OR NOT VULKAN_HEADERS_DIR)
  flopcheck_plugin_left_out(vulkan "glslang or Vulkan's headers were not found")
  return()
endif()

flopcheck_sources(manifests ../manifests)
set(vulkan_build_note "Vulkan 1.2")
flopcheck_plugin(vulkan api.cpp device.cpp drivers.cpp memory.cpp pipelines.cpp plugin.cpp queue.cpp
  ${this_system}/entry.cpp ${manifests})
target_compile_options(flopcheck-vulkan PRIVATE $<$<CONFIG:Release>:-O1>)
target_include_directories(flopcheck-vulkan SYSTEM PRIVATE ${VULKAN_HEADERS_DIR})
target_link_libraries(flopcheck-vulkan PRIVATE flopcheck_host)

include(shaders.cmake)
add_shaders(flopcheck-vulkan)
