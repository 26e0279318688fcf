# What only the tests under Wine need. scripts/test-windows runs them.

add_library(disguised_icd MODULE fakes/disguised_icd.cpp)
target_include_directories(disguised_icd SYSTEM PRIVATE ${OPENCL_BINDINGS_DIR})
set_target_properties(disguised_icd PROPERTIES PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes)

flopcheck_executable(helper fakes/helper.cpp)
set_target_properties(helper PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes)
