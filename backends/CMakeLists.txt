add_subdirectory(cpu)
add_subdirectory(opencl)
add_subdirectory(cuda)

install(FILES plugin.h plugin_kit.hpp DESTINATION include/flopcheck)
