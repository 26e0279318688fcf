# Google Benchmark for flopcheck-bench in a cross build, from the source that scripts/package fetches.

set(FLOPCHECK_BENCHMARK_SOURCE "" CACHE PATH "Google Benchmark's source")
if(NOT FLOPCHECK_BENCHMARK_SOURCE)
  return()
endif()
file(GLOB sources ${FLOPCHECK_BENCHMARK_SOURCE}/src/*.cc)
list(FILTER sources EXCLUDE REGEX "benchmark_main")
add_library(benchmark STATIC ${sources})
add_library(benchmark::benchmark ALIAS benchmark)
set_target_properties(benchmark PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
# The other libraries' folder has the headers of another release.
include_directories(BEFORE SYSTEM ${FLOPCHECK_BENCHMARK_SOURCE}/include)
target_compile_definitions(benchmark PUBLIC BENCHMARK_STATIC_DEFINE PRIVATE HAVE_STD_REGEX)
target_compile_options(benchmark PRIVATE -w -Og -include cstdint)
target_link_libraries(benchmark PRIVATE $<IF:$<BOOL:${WIN32}>,shlwapi,rt> Threads::Threads)
