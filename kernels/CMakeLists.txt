# Turns schedules.txt, the kernel sources and the workloads' folders into the tables that the
# harness and the plugins compile.
#
# Global properties, for the backends:
#   FLOPCHECK_SCHEDULES_<family>   the names of the family's schedules
#   FLOPCHECK_CANDIDATES_<family>  the names of those in candidates.txt, which only the sweep uses
#   FLOPCHECK_DEFINES_<schedule>   its parameters, as NAME=VALUE
#   FLOPCHECK_FILES_<family>       the family's source files, in the order they are compiled
#   FLOPCHECK_ENTRIES_<family>     the names of its entry points
#   FLOPCHECK_INCLUDED             the files that those files include

function(read_watched path variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# Sets the properties of a table's schedules. Returns `families`, and `schedule_rows` as C++.
function(read_schedules file kind)
  read_watched(${CMAKE_CURRENT_SOURCE_DIR}/${file} table)
  string(REGEX MATCHALL "\n[a-z][^\n]+" lines "${table}")
  foreach(line IN LISTS lines)
    string(REGEX MATCHALL "[^ \n]+" words "${line}")
    list(POP_FRONT words name family)
    list(APPEND named ${family})
    set_property(GLOBAL APPEND PROPERTY FLOPCHECK_${kind}_${family} ${name})
    set_property(GLOBAL PROPERTY FLOPCHECK_DEFINES_${name} ${words})
    list(JOIN words " " parameters)
    string(APPEND rows
      "{\"${name}\", \"${family}\", \"${parameters}\", ${family}_source, &${family}_family},\n")
  endforeach()
  list(REMOVE_DUPLICATES named)
  set(families ${named} PARENT_SCOPE)
  set(schedule_rows "${rows}" PARENT_SCOPE)
endfunction()
read_schedules(candidates.txt CANDIDATES)
read_schedules(schedules.txt SCHEDULES)

file(GLOB preludes CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/dialect/*.h)
set_property(GLOBAL PROPERTY FLOPCHECK_INCLUDED ${preludes})

# The kernels in common/ that each family has.
set(common_packed checks.cl join.cl)
set(common_tiled checks.cl)
set(common_matrix join.cl)
read_watched(${CMAKE_CURRENT_SOURCE_DIR}/common/gates.h gates)
set_property(GLOBAL APPEND PROPERTY FLOPCHECK_INCLUDED ${CMAKE_CURRENT_SOURCE_DIR}/common/gates.h)

set(sources "")
foreach(family IN LISTS families)
  file(GLOB workloads CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${family}/*.cl)
  file(GLOB fragments ${CMAKE_CURRENT_SOURCE_DIR}/${family}/fragments.h)
  list(TRANSFORM common_${family} PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/common/)
  set(files ${CMAKE_CURRENT_SOURCE_DIR}/dialect.h ${fragments}
    ${CMAKE_CURRENT_SOURCE_DIR}/${family}/core.h ${workloads}
    ${CMAKE_CURRENT_SOURCE_DIR}/common/threads.h ${common_${family}})
  set(source "")
  foreach(path IN LISTS files)
    read_watched(${path} text)
    file(RELATIVE_PATH shown ${PROJECT_SOURCE_DIR} ${path})
    string(APPEND source "#line 1 \"${shown}\"\n${text}")
  endforeach()
  # A driver that compiles the source at run time has no files to include.
  string(REPLACE "#include \"../common/gates.h\"\n" "${gates}" source "${source}")
  foreach(path IN LISTS preludes)
    read_watched(${path} text)
    cmake_path(GET path FILENAME name)
    string(REPLACE "#include \"dialect/${name}\"\n" "#line 1 \"kernels/dialect/${name}\"\n${text}"
      source "${source}")
  endforeach()
  string(REGEX MATCHALL "\nKERNEL\\([A-Z0-9_]+\\)[ \n]+void [a-z0-9_]+" entries "${source}")
  list(TRANSFORM entries REPLACE ".*void " "")
  set_property(GLOBAL PROPERTY FLOPCHECK_FILES_${family} ${files})
  set_property(GLOBAL PROPERTY FLOPCHECK_ENTRIES_${family} ${entries})
  string(APPEND sources "extern const KernelFamily ${family}_family;
constexpr const char* ${family}_source = R\"kernel(${source})kernel\";\n")
endforeach()

read_watched(${CMAKE_CURRENT_SOURCE_DIR}/revisions.txt revisions)
flopcheck_generate(revisions.inc "R\"list(${revisions})list\"\n")

set(workloads ${PROJECT_SOURCE_DIR}/bench/workloads)
file(GLOB traits CONFIGURE_DEPENDS RELATIVE ${workloads} ${workloads}/*/traits.cpp)
string(REGEX REPLACE "([^;]+)/traits.cpp;?" "namespace \\1 { std::vector<Workload> workloads(); }\n"
  declarations "${traits}")
string(REGEX REPLACE "/traits.cpp;?" "::workloads, " functions "${traits}")
flopcheck_generate(workload_folders.inc
  "${declarations}constexpr std::array workload_folders = {${functions}};\n")

# The set covers whatever decides the work that any device does, apart from comments and layout.
set(revision_text "${schedule_rows}${sources}")
file(GLOB plans CONFIGURE_DEPENDS ${workloads}/*/plan.cpp ${workloads}/families/*.cpp
  ${workloads}/families/joined_rows.hpp)
foreach(path IN LISTS plans ITEMS ${workloads}/schedule.cpp)
  read_watched(${path} text)
  string(APPEND revision_text "${text}")
endforeach()
string(REGEX REPLACE "//[^\n]*" "" revision_text "${revision_text}")
string(REGEX REPLACE "[ \n]+" "" revision_text "${revision_text}")
string(SHA256 revision "${revision_text}")
string(SUBSTRING ${revision} 0 8 revision)

flopcheck_generate(schedule_table.inc "${sources}
constexpr const char* generated_kernel_set = \"k${revision}\";
const Schedule generated_schedules[] = {\n${schedule_rows}};\n")

# Sets `variable` to the text that compiles one schedule: its parameters, then its family's files.
function(flopcheck_schedule_text family schedule variable)
  get_property(defines GLOBAL PROPERTY FLOPCHECK_DEFINES_${schedule})
  get_property(files GLOBAL PROPERTY FLOPCHECK_FILES_${family})
  list(TRANSFORM defines REPLACE "(.*)=(.*)" "#define \\1 \\2\n")
  list(TRANSFORM files REPLACE "(.+)" "#include \"\\1\"\n")
  string(JOIN "" text ${defines} ${files})
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# Compiles schedules as host C++ into `target`, and defines flopcheck::host_kernel::programs there
# (see programs.hpp). `flags_<schedule>` may hold compiler flags for one of them.
function(flopcheck_host_kernels target family)
  get_property(entries GLOBAL PROPERTY FLOPCHECK_ENTRIES_${family})
  list(TRANSFORM entries REPLACE "(.+)" "{\"\\1\", Adapter<\\1>::signature, Adapter<\\1>::call},\n")
  string(JOIN "" entries ${entries})
  set(folder ${PROJECT_BINARY_DIR}/generated/${target})
  set(declarations "")
  set(addresses "")
  foreach(schedule IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER ${schedule} id)
    flopcheck_schedule_text(${family} ${schedule} text)
    flopcheck_generate(${target}/${id}.cpp "#include \"kernels/host.hpp\"
namespace flopcheck::host_kernel::${id} {
${text}const Entry entries[] = {\n${entries}};
extern const Program program = {\"${schedule}\", entries, sizeof entries / sizeof entries[0]};
}\n")
    target_sources(${target} PRIVATE ${folder}/${id}.cpp)
    set_source_files_properties(${folder}/${id}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
      COMPILE_OPTIONS "-ffp-contract=fast;${flags_${schedule}}")
    string(APPEND declarations "namespace ${id} { extern const Program program; }\n")
    string(APPEND addresses "&${id}::program, ")
  endforeach()
  flopcheck_generate(${target}/programs.cpp "#include \"kernels/programs.hpp\"
namespace flopcheck::host_kernel {
${declarations}std::span<const Program* const> programs() {
  static const Program* const all[] = {${addresses}};
  return all;
}
}\n")
  target_sources(${target} PRIVATE ${folder}/programs.cpp)
endfunction()
