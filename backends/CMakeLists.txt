add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(opencl)

install(FILES plugin.h plugin_kit.hpp DESTINATION include/flopcheck)
