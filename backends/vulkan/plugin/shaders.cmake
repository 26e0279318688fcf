set(f16_extensions GL_KHR_cooperative_matrix GL_KHR_memory_scope_semantics
  GL_KHR_shader_subgroup_basic GL_EXT_shader_explicit_arithmetic_types_float16)
set(bf16_extensions ${f16_extensions} GL_EXT_bfloat16)

function(shader_start variable)
  set(extensions GL_EXT_buffer_reference2 GL_EXT_control_flow_attributes GL_GOOGLE_include_directive
    ${ARGN})
  list(TRANSFORM extensions REPLACE "(.+)" "#extension \\1 : require\n")
  string(JOIN "" text "#version 450\n" ${extensions})
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# Sets `usable` to those of f16 and bf16 for which glslang knows cooperative matrices.
function(find_16_bit_support usable)
  set(found "")
  foreach(precision f16 bf16)
    set(trial ${CMAKE_CURRENT_BINARY_DIR}/trial-${precision})
    shader_start(start ${${precision}_extensions})
    file(WRITE ${trial}.comp "${start}void main() {}\n")
    execute_process(COMMAND ${FLOPCHECK_GLSLANG} --target-env vulkan1.2 ${trial}.comp -o ${trial}.spv
      RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(NOT failed)
      list(APPEND found ${precision})
    endif()
  endforeach()
  set(${usable} ${found} PARENT_SCOPE)
endfunction()

# Compiles each entry point of a schedule to SPIR-V, and adds to `files`, `arrays` and `rows`.
function(compile_schedule target schedule)
  string(REGEX MATCH "^[a-z]+" family ${schedule})
  get_property(entries GLOBAL PROPERTY FLOPCHECK_ENTRIES_${family})
  get_property(sources GLOBAL PROPERTY FLOPCHECK_FILES_${family})
  get_property(included GLOBAL PROPERTY FLOPCHECK_INCLUDED)
  set(code "")
  foreach(path IN LISTS sources)
    file(READ ${path} text)
    string(APPEND code "${text}")
  endforeach()
  flopcheck_schedule_text(${family} ${schedule} text)
  string(REPLACE "${PROJECT_SOURCE_DIR}/" "" text "${text}")
  if(schedule MATCHES "^matrix-.*-(b?f16)$")
    shader_start(start ${${CMAKE_MATCH_1}_extensions})
    set(size "local_size_x_id = 4")
  else()
    shader_start(start)
    set(size "local_size_x = THREADS")
  endif()

  foreach(entry IN LISTS entries)
    # An entry's arguments become the members of the push constants, after the first group's number.
    string(REGEX MATCH "\nvoid ${entry}\\(([^)]*)\\)" matched "${code}")
    string(REPLACE "," ";" members "${CMAKE_MATCH_1}")
    string(REGEX REPLACE "[^,]*[ \n]([a-z_]+)" "given.\\1" arguments "${CMAKE_MATCH_1}")
    # glslang spreads `precise` to other functions of the same text, which then get no FMA. So the
    # word is removed for every entry that does not need it.
    string(REGEX MATCH "\nvoid ${entry}\\(([^\n]|\n[^}])*" body "${code}")
    set(exactness "#define precise\n")
    if(body MATCHES "EXACT")
      set(exactness "")
    endif()
    string(MAKE_C_IDENTIFIER ${entry}_${schedule} id)
    flopcheck_generate(${target}/${id}.comp "${start}${exactness}${text}layout(${size}) in;
layout(push_constant) uniform Arguments { int first_group; ${members}; } given;
void main() {
  group_id = given.first_group + int(gl_WorkGroupID.x);
  ${entry}(${arguments});
}\n")
    add_custom_command(OUTPUT ${folder}/${id}.inc
      COMMAND ${FLOPCHECK_GLSLANG} --quiet --target-env vulkan1.2 -g0 -x -I${PROJECT_SOURCE_DIR}
        ${folder}/${id}.comp -o ${folder}/${id}.inc
      DEPENDS ${folder}/${id}.comp ${sources} ${included}
      COMMENT "Compiling ${entry} of ${schedule} with glslang" VERBATIM)
    list(APPEND files ${folder}/${id}.inc)
    string(APPEND arrays "const uint32_t ${id}[] = {\n#include \"${id}.inc\"\n};\n")
    string(APPEND rows "{\"${schedule}\", \"${entry}\", ${id}},\n")
  endforeach()
  set(files "${files}" PARENT_SCOPE)
  set(arrays "${arrays}" PARENT_SCOPE)
  set(rows "${rows}" PARENT_SCOPE)
endfunction()

# Gives `target` the table of shaders: the tiled family's, and the matrix family's in the precisions
# that follow.
function(add_shaders target)
  set(folder ${PROJECT_BINARY_DIR}/generated/${target})
  get_property(schedules GLOBAL PROPERTY FLOPCHECK_SCHEDULES_tiled)
  foreach(precision IN LISTS ARGN)
    get_property(matrix GLOBAL PROPERTY FLOPCHECK_SCHEDULES_matrix)
    list(FILTER matrix INCLUDE REGEX "-${precision}$")
    list(APPEND schedules ${matrix})
  endforeach()
  set(files "")
  set(arrays "")
  set(rows "")
  foreach(schedule IN LISTS schedules)
    compile_schedule(${target} ${schedule})
  endforeach()

  flopcheck_generate(${target}/shaders.cpp "#include \"backends/vulkan/plugin/shaders.hpp\"
namespace flopcheck::vulkan {
namespace {\n${arrays}const Shader all[] = {\n${rows}};\n}
std::span<const Shader> shaders() { return all; }
}\n")
  set_source_files_properties(${folder}/shaders.cpp PROPERTIES OBJECT_DEPENDS "${files}"
    SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${folder}/shaders.cpp ${files})
  add_custom_target(${target}-shaders DEPENDS ${files})
  add_dependencies(${target} ${target}-shaders)
endfunction()
