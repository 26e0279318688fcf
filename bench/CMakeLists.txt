get_property(backends GLOBAL PROPERTY FLOPCHECK_BACKENDS)
flopcheck_generate(built_backends.inc "${backends}")
string(REGEX REPLACE " *{\"([^\"]+)[^\n]*\n" "\\1 " names "${backends}")
add_compile_definitions(FLOPCHECK_BACKEND_NAMES="${names}" FLOPCHECK_VERSION="${PROJECT_VERSION}"
  FLOPCHECK_PARTS_DIR="${FLOPCHECK_PARTS_DIR}")

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS commands/report/style.css)
file(READ commands/report/style.css style_sheet)
flopcheck_generate(style_sheet.inc "R\"css(${style_sheet})css\"\n")

# Lists the folders that have a file of this name. A backend's are named after the backend.
function(list_folders list file)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/backends/*/${file} */${file})
  list(FILTER paths EXCLUDE REGEX "/bench/component/[^/]*$")
  list(TRANSFORM paths REPLACE "/(doctor|driver_check)/${file}$" "/${file}")
  list(TRANSFORM paths REPLACE ".*/([^/]+)/[^/]+$" "COMPONENT(\\1)\n")
  string(JOIN "" text ${paths})
  flopcheck_generate(${list} "${text}")
endfunction()
list_folders(components.inc component.cpp)
list_folders(driver_checks.inc driver_check.cpp)

# Each is compiled as one file. Fewer of them read the libraries' headers less often.
# folder_library(NAME FOLDER... [WITHOUT REGEX] LINKS LIBRARY...)
function(folder_library name)
  cmake_parse_arguments(PARSE_ARGV 1 its "" "" "LINKS")
  flopcheck_sources(sources ${its_UNPARSED_ARGUMENTS})
  add_library(flopcheck_${name} STATIC ${sources})
  target_link_libraries(flopcheck_${name} PUBLIC ${its_LINKS})
endfunction()

folder_library(base base LINKS Threads::Threads)
target_include_directories(flopcheck_base SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR}
  PUBLIC ${UTFCPP_INCLUDE_DIR} $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
set_source_files_properties(base/fmt_library.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
folder_library(os os LINKS flopcheck_base ${CMAKE_DL_LIBS})
if(WIN32)
  target_link_libraries(flopcheck_os PUBLIC cfgmgr32 setupapi shlwapi winmm)
endif()
folder_library(model model LINKS flopcheck_base)
folder_library(results results LINKS flopcheck_workloads nlohmann_json::nlohmann_json)
target_include_directories(flopcheck_results SYSTEM PUBLIC ${DATE_INCLUDE_DIR} ${RAPIDJSON_INCLUDE_DIR})
folder_library(workloads workloads LINKS flopcheck_model flopcheck_os Eigen3::Eigen)
target_include_directories(flopcheck_workloads SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
folder_library(host machine/host machine/libraries vendors/amd/${this_system}
  LINKS flopcheck_model flopcheck_os nlohmann_json::nlohmann_json)
folder_library(children children WITHOUT "/(worker|control|driver_check)/"
  LINKS flopcheck_results flopcheck_workloads flopcheck_host)
folder_library(judge component machine judge vendors programs/rules programs/errors
  ../backends/*/doctor ../backends/*/registrations ../backends/*/manifests
  WITHOUT "^machine/(host|libraries)/|driver_check|amd/${this_system}"
  LINKS flopcheck_results flopcheck_host flopcheck_programs flopcheck_commands)
folder_library(programs programs WITHOUT "/(rules|errors)/" LINKS flopcheck_commands)
folder_library(compare compare LINKS flopcheck_judge)
folder_library(commands commands measure report LINKS flopcheck_children flopcheck_compare)
folder_library(cli cli LINKS flopcheck_commands CLI11::CLI11)

folder_library(worker children/worker LINKS flopcheck_children)
# Their files have had these names since the first release.
function(child_program program folder library)
  flopcheck_executable(${program} children/${folder}/main.cpp)
  target_link_libraries(${program} PRIVATE ${library})
  flopcheck_isolate_runtime(${program})
  flopcheck_install(${program} ${FLOPCHECK_PARTS_DIR})
endfunction()
child_program(flopcheck-worker worker flopcheck_worker)
child_program(flopcheck-control control flopcheck_children)
child_program(flopcheck-scout driver_check flopcheck_children)
flopcheck_sources(helpers vendors/nvidia/driver_check ../backends/opencl/registrations)
file(GLOB checks CONFIGURE_DEPENDS ../backends/*/doctor/driver_check.cpp)
target_sources(flopcheck-scout PRIVATE ${helpers} ${checks})

# A first build is most of the wait for a first verdict, so only what reads large files or handles
# buffers is fully optimised. The rest compiles in about half the time.
foreach(folder os host programs compare)
  target_compile_options(flopcheck_${folder} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
foreach(target flopcheck_children flopcheck_judge flopcheck_commands flopcheck_cli
    flopcheck-worker flopcheck-control flopcheck-scout)
  target_compile_options(${target} PRIVATE -Og)
endforeach()
set_source_files_properties(results/stored.cpp results/reading/spelled_time.cpp
  PROPERTIES COMPILE_OPTIONS -Og)

# The speed of these is part of the measurement, or of its time limits, in every kind of build.
file(GLOB references CONFIGURE_DEPENDS workloads/*/reference.cpp)
set_source_files_properties(${references} PROPERTIES COMPILE_OPTIONS -O2)

flopcheck_executable(flopcheck cli/main.cpp)
target_link_libraries(flopcheck PRIVATE flopcheck_cli)
flopcheck_prefer_bundled(flopcheck)
flopcheck_install(flopcheck bin)
get_property(plugins GLOBAL PROPERTY FLOPCHECK_PLUGIN_TARGETS)
add_dependencies(flopcheck flopcheck-worker flopcheck-control flopcheck-scout ${plugins})

# A cross-compiled copy cannot run here, and goes without.
if(NOT CMAKE_CROSSCOMPILING)
  flopcheck_executable(flopcheck-manual cli/manual/main.cpp)
  target_link_libraries(flopcheck-manual PRIVATE flopcheck_cli)
  target_compile_options(flopcheck-manual PRIVATE -O0)
  if(FLOPCHECK_BUNDLE_FROM)
    target_link_options(flopcheck-manual PRIVATE LINKER:-rpath,${FLOPCHECK_BUNDLE_FROM})
  endif()
  set(manual ${CMAKE_CURRENT_BINARY_DIR})
  add_custom_command(OUTPUT flopcheck.1 flopcheck.bash _flopcheck
    COMMAND flopcheck-manual ${manual} DEPENDS flopcheck-manual VERBATIM)
  add_custom_target(manual_files DEPENDS flopcheck.1)
  add_dependencies(flopcheck manual_files)
  install(FILES ${manual}/flopcheck.1 DESTINATION share/man/man1)
  install(FILES ${manual}/flopcheck.bash DESTINATION share/bash-completion/completions
    RENAME flopcheck)
  install(FILES ${manual}/_flopcheck DESTINATION share/zsh/vendor-completions)
endif()
