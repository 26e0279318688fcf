find_package(GTest)
if(NOT GTest_FOUND)
  message(STATUS "flopcheck: building without tests: GoogleTest was not found")
  return()
endif()

file(GLOB unit_tests CONFIGURE_DEPENDS */*_test.cpp)
flopcheck_executable(unit_tests ${unit_tests} backends/plugin_header.c)
target_link_libraries(unit_tests PRIVATE flopcheck_workloads flopcheck_verdict flopcheck_report
  GTest::gtest_main)
target_compile_definitions(unit_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
# They compile three times as fast.
target_compile_options(unit_tests PRIVATE -O0)
add_test(NAME unit COMMAND unit_tests)

# It lies beside the program, from where it finds the worker and the plugins. It is not installed.
flopcheck_executable(flopcheck-conformance conformance/main.cpp)
target_link_libraries(flopcheck-conformance PRIVATE flopcheck_measure)
set_target_properties(flopcheck-conformance PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

flopcheck_module(flopcheck-faulty fakes/faulty_plugin.cpp)
target_compile_definitions(flopcheck-faulty PRIVATE CPU_PLUGIN="$<TARGET_FILE:flopcheck-cpu>")
set_target_properties(flopcheck-faulty PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes/faulty)
add_subdirectory(fakes/cuda)

# The distribution's interpreter comes first, because that is where its pytest package goes.
find_program(TEST_PYTHON python3 HINTS /usr/bin)
add_test(NAME programs COMMAND ${TEST_PYTHON} -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(programs PROPERTIES ENVIRONMENT FLOPCHECK_BUILD=${PROJECT_BINARY_DIR})
