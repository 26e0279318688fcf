get_property(backends GLOBAL PROPERTY FLOPCHECK_BACKENDS)
flopcheck_generate(built_backends.inc "${backends}")
add_compile_definitions(FLOPCHECK_VERSION="${PROJECT_VERSION}"
  FLOPCHECK_PARTS_DIR="${FLOPCHECK_PARTS_DIR}")

# A static library of every source file in one folder.
function(folder_library folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(flopcheck_${folder} STATIC ${sources})
  target_link_libraries(flopcheck_${folder} PUBLIC ${ARGN})
endfunction()

# fmt is header-only because workers and plugins may not load the system's C++ runtime.
folder_library(model fmt::fmt-header-only)
target_include_directories(flopcheck_model SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
folder_library(facts flopcheck_model)
folder_library(workloads flopcheck_facts Eigen3::Eigen Threads::Threads)
folder_library(worker flopcheck_workloads nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
folder_library(control flopcheck_worker)
folder_library(measure flopcheck_workloads nlohmann_json::nlohmann_json benchmark::benchmark)
folder_library(verdict flopcheck_model)
folder_library(report flopcheck_facts nlohmann_json::nlohmann_json)
folder_library(cli flopcheck_measure flopcheck_verdict flopcheck_report CLI11::CLI11)

# The speed of these is part of the measurement, or of its time limits, in every kind of build.
target_compile_options(flopcheck_control PRIVATE -O2 -ffp-contract=fast -fno-sanitize=all)
set_source_files_properties(workloads/gemm_reference.cpp workloads/lstm_reference.cpp
  PROPERTIES COMPILE_OPTIONS -O2)

foreach(part worker control)
  flopcheck_executable(flopcheck-${part} ${part}/main.cpp)
  target_link_libraries(flopcheck-${part} PRIVATE flopcheck_${part})
  flopcheck_isolate_runtime(flopcheck-${part})
  flopcheck_install(flopcheck-${part} ${FLOPCHECK_PARTS_DIR})
endforeach()

flopcheck_executable(flopcheck cli/main.cpp)
target_link_libraries(flopcheck PRIVATE flopcheck_cli)
flopcheck_prefer_bundled(flopcheck)
flopcheck_install(flopcheck bin)
get_property(plugins GLOBAL PROPERTY FLOPCHECK_PLUGIN_TARGETS)
add_dependencies(flopcheck flopcheck-worker flopcheck-control ${plugins})
