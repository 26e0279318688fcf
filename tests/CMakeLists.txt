# These lie beside the program, from where they find the worker and the plugins. They go into the
# GPU bundle and are not installed.
function(test_tool tool)
  flopcheck_executable(flopcheck-${tool} ${PROJECT_SOURCE_DIR}/tests/${tool}/main.cpp)
  target_link_libraries(flopcheck-${tool} PRIVATE flopcheck_commands)
  target_compile_options(flopcheck-${tool} PRIVATE -Og)
  set_target_properties(flopcheck-${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  flopcheck_prefer_bundled(flopcheck-${tool})
endfunction()
test_tool(conformance)

flopcheck_module(flopcheck-faulty fakes/faulty_plugin.cpp)
target_link_libraries(flopcheck-faulty PRIVATE flopcheck_os)
set_target_properties(flopcheck-faulty PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes/faulty)
add_subdirectory(fakes/cuda)

if(WIN32)
  add_subdirectory(windows)
  return()
endif()

find_package(GTest)
if(NOT GTest_FOUND)
  message(STATUS "flopcheck: building without tests: GoogleTest was not found")
  return()
endif()

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *_test.cpp)
flopcheck_executable(unit_tests ${unit_tests} backends/plugin_header.c)
target_link_libraries(unit_tests PRIVATE flopcheck_commands GTest::gtest_main)
target_compile_definitions(unit_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
# The dialect's macros must not reach the other tests.
set_source_files_properties(kernels/gates_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Without an instruction set's flags, so that the widest vectors are tested on any CPU.
get_property(packed GLOBAL PROPERTY FLOPCHECK_SCHEDULES_packed)
list(FILTER packed EXCLUDE REGEX bf16)  # Nothing stands in for its instruction.
foreach(schedule IN LISTS packed)
  set(flags_${schedule} -Wno-psabi)
endforeach()
flopcheck_host_kernels(unit_tests packed ${packed})
# They compile three times as fast.
target_compile_options(unit_tests PRIVATE -O0)
add_test(NAME unit COMMAND unit_tests)

test_tool(compile)
target_link_libraries(flopcheck-compile PRIVATE flopcheck_worker)
test_tool(judge)
target_link_libraries(flopcheck-judge PRIVATE flopcheck_cli)
# The main program has the threads that measure several GPUs. This copy of it builds without the
# workers and plugins, and .ci/run puts it beside those of an ordinary build.
if(FLOPCHECK_SANITIZE_THREADS)
  flopcheck_executable(flopcheck-threads ../bench/cli/main.cpp)
  target_link_libraries(flopcheck-threads PRIVATE flopcheck_cli)
  target_compile_definitions(flopcheck-threads PRIVATE
    $<TARGET_PROPERTY:flopcheck,COMPILE_DEFINITIONS>)
endif()
# A backend's own test libraries, and the tools that have a file of their own.
file(GLOB parts CONFIGURE_DEPENDS backends/*/CMakeLists.txt sweep/CMakeLists.txt)
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# Every build compiles it, so that it is linted and stays whole. Only scripts/fuzz links it.
add_library(fuzz_parsers OBJECT fuzz/parsers.cpp)
target_link_libraries(fuzz_parsers PUBLIC flopcheck_commands)
target_compile_options(fuzz_parsers PRIVATE -O0)
if(FLOPCHECK_FUZZ)
  add_executable(flopcheck-fuzz)
  target_link_libraries(flopcheck-fuzz PRIVATE fuzz_parsers)
  target_link_options(flopcheck-fuzz PRIVATE -fsanitize=fuzzer)
endif()

# Likewise, for the linters. The integration tests build it as its author would.
configure_file(../backends/plugin.h include/flopcheck/plugin.h COPYONLY)
configure_file(../backends/plugin_kit.hpp include/flopcheck/plugin_kit.hpp COPYONLY)
add_library(example_plugin OBJECT ../examples/plugin/plugin.cpp)
target_include_directories(example_plugin SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_compile_options(example_plugin PRIVATE -O0)

if(TARGET flopcheck-opencl)
  foreach(fake opencl_compiles opencl_damage opencl_disguise opencl_slowdown)
    add_library(${fake} MODULE fakes/${fake}.cpp)
    target_include_directories(${fake} SYSTEM PRIVATE ${OPENCL_BINDINGS_DIR})
    target_compile_options(${fake} PRIVATE -fno-sanitize=all)
    set_target_properties(${fake} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes)
    flopcheck_isolate_runtime(${fake})
  endforeach()
  target_sources(opencl_slowdown PRIVATE ../bench/os/linux/clock.cpp)
endif()

add_library(intel_sysfs MODULE fakes/intel_sysfs.cpp)
target_compile_options(intel_sysfs PRIVATE -fno-sanitize=all -O0 -U_FORTIFY_SOURCE)
set_target_properties(intel_sysfs PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes)

# The distribution's interpreter comes first, because that is where its pytest package goes.
find_program(TEST_PYTHON python3 HINTS /usr/bin)
set(pytest ${TEST_PYTHON} -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR})
# Among the others, each of these would first wait for all workers to finish their tests.
add_test(NAME programs_alone COMMAND ${pytest} -m alone -n 0)
add_test(NAME programs COMMAND ${pytest} -m "not alone and not kernels" --every-code)
set_tests_properties(programs_alone programs PROPERTIES RUN_SERIAL ON
  ENVIRONMENT FLOPCHECK_BUILD=${PROJECT_BINARY_DIR})
