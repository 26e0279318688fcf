# No other program uses Google Benchmark, so a machine without it builds the rest.
if(NOT TARGET benchmark::benchmark)
  find_package(benchmark 1.7 QUIET)
endif()
if(NOT TARGET benchmark::benchmark)
  message(STATUS "Building without flopcheck-bench: Google Benchmark 1.7 or later was not found")
  return()
endif()

flopcheck_executable(flopcheck-bench main.cpp)
target_link_libraries(flopcheck-bench PRIVATE flopcheck_commands benchmark::benchmark)
target_compile_options(flopcheck-bench PRIVATE -Og)
set_target_properties(flopcheck-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
flopcheck_prefer_bundled(flopcheck-bench)
add_dependencies(flopcheck-bench flopcheck)
# scripts/run does not build it, and that build can be installed too.
install(TARGETS flopcheck-bench DESTINATION bin OPTIONAL)
