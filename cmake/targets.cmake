# Settings that every target shares, and the kinds of target the project has.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of the compiler's time goes into the libraries' headers, so a target is compiled as one file.
# The linker then drops what a program or plugin does not use of it.
option(CMAKE_UNITY_BUILD "Compile each target as one file" ON)
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# -O3 compiles more slowly, and the kernels are unrolled by hand.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# The build tree has the layout of an installation, so the program finds its parts in one way.
set(FLOPCHECK_PARTS_DIR lib/flopcheck)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  # GCC notes that its release 10 changed how some structs are passed.
  add_compile_options(-Wno-psabi)
endif()
if(FLOPCHECK_WERROR)
  add_compile_options(-Werror)
endif()
if(FLOPCHECK_SANITIZE)
  # -Og compiles as quickly as -O0, and runs faster.
  add_compile_options(-Og -fsanitize=address,undefined -fno-sanitize-recover=all)
endif()
option(FLOPCHECK_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
if(FLOPCHECK_SANITIZE_THREADS)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()

# Folders with these names hold the code for one system.
set(this_system linux)
set(other_system windows)
if(WIN32)
  set(this_system windows)
  set(other_system linux)
  enable_language(RC)
  add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX)
  # GCC assumes a stack that is aligned for AVX, and Windows' is not.
  add_compile_options(-Wa,-muse-unaligned-vector-move,-mbig-obj)
  # Nothing is to be installed beside it, and its threads get as much stack as on Linux.
  add_link_options(-static LINKER:--stack,8388608 LINKER:--no-insert-timestamp)
endif()

# Writes a file under generated/, leaving its time stamp alone if the text is the same.
function(flopcheck_generate path text)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${path} CONTENT "@text@" @ONLY)
endfunction()

# flopcheck_sources(VARIABLE FOLDER... [WITHOUT REGEX]): this system's source files in the folders
# and below them, except for each program's main.cpp.
function(flopcheck_sources variable)
  cmake_parse_arguments(PARSE_ARGV 1 its "" WITHOUT "")
  list(TRANSFORM its_UNPARSED_ARGUMENTS APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
    ${its_UNPARSED_ARGUMENTS})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/${other_system}/")
  if(its_WITHOUT)
    list(FILTER sources EXCLUDE REGEX ${its_WITHOUT})
  endif()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Code that shares a process with a driver carries its own hidden C++ runtime. A driver that needs
# a newer libstdc++ than the system's cannot load once the system's is in the process.
function(flopcheck_isolate_runtime target)
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--exclude-libs,libstdc++.a:libgcc.a:libgcc_eh.a LINKER:--as-needed)
endfunction()

function(flopcheck_executable target)
  add_executable(${target} ${ARGN})
  if(WIN32)
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/bench/os/windows/program.rc)
  endif()
  if(FLOPCHECK_SANITIZE)
    # The shared sanitizer runtimes would bring in the system's libstdc++. Relocating the
    # sanitizers' tables would double the time that each process takes to start.
    target_link_options(${target} PRIVATE
      -fsanitize=address,undefined -static-libasan -static-libubsan -rdynamic -no-pie
      LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/sanitized.map)
  endif()
endfunction()

# Lets a program use the libraries in lib/bundled, if there are any, without passing them on to its
# workers as LD_LIBRARY_PATH would. The older kind of tag also covers what those libraries need.
function(flopcheck_prefer_bundled target)
  if(WIN32)
    return()
  endif()
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/bundled"
    BUILD_WITH_INSTALL_RPATH ON)
  if(NOT FLOPCHECK_BUNDLE_FROM)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endfunction()

# A library opened at run time that exports only the names starting with "flopcheck_".
function(flopcheck_module target)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES PREFIX "")
  flopcheck_isolate_runtime(${target})
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/module_exports.map)
endfunction()

function(flopcheck_install target folder)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  install(TARGETS ${target} DESTINATION ${folder})
endfunction()

# The plugin of one backend: flopcheck-BACKEND.so.
function(flopcheck_plugin backend)
  flopcheck_module(flopcheck-${backend} ${ARGN})
  target_link_libraries(flopcheck-${backend} PRIVATE flopcheck_os)
  flopcheck_install(flopcheck-${backend} ${FLOPCHECK_PARTS_DIR})
  set_property(GLOBAL APPEND PROPERTY FLOPCHECK_PLUGIN_TARGETS flopcheck-${backend})
  set_property(GLOBAL APPEND_STRING PROPERTY FLOPCHECK_BACKENDS
    "    {\"${backend}\", true, \"${${backend}_build_note}\"},\n")
endfunction()

# Records why a backend is left out, so that the program can say so.
function(flopcheck_plugin_left_out backend reason)
  message(STATUS "flopcheck: building without the ${backend} backend: ${reason}")
  file(REMOVE ${PROJECT_BINARY_DIR}/${FLOPCHECK_PARTS_DIR}/flopcheck-${backend}${CMAKE_SHARED_MODULE_SUFFIX})
  set_property(GLOBAL APPEND_STRING PROPERTY FLOPCHECK_BACKENDS
    "    {\"${backend}\", false, \"${reason}\"},\n")
endfunction()
