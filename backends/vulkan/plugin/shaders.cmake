# Compiles each entry point of each tiled schedule to SPIR-V, and gives `target` their table.
function(add_shaders target)
  set(folder ${PROJECT_BINARY_DIR}/generated/${target})
  get_property(schedules GLOBAL PROPERTY FLOPCHECK_SCHEDULES_tiled)
  get_property(entries GLOBAL PROPERTY FLOPCHECK_ENTRIES_tiled)
  get_property(sources GLOBAL PROPERTY FLOPCHECK_FILES_tiled)
  get_property(preludes GLOBAL PROPERTY FLOPCHECK_PRELUDES)
  set(family "")
  foreach(path IN LISTS sources)
    file(READ ${path} text)
    string(APPEND family "${text}")
  endforeach()

  set(files "")
  set(arrays "")
  set(rows "")
  foreach(entry IN LISTS entries)
    # An entry's arguments become the members of the push constants, after the first group's number.
    string(REGEX MATCH "\nvoid ${entry}\\(([^)]*)\\)" matched "${family}")
    string(REPLACE "," ";" members "${CMAKE_MATCH_1}")
    string(REGEX REPLACE "[^,]*[ \n]([a-z_]+)" "given.\\1" arguments "${CMAKE_MATCH_1}")
    # glslang spreads `precise` to other functions of the same text, which then get no FMA. So the
    # word is removed for every entry that does not need it.
    string(REGEX MATCH "\nvoid ${entry}\\(([^\n]|\n[^}])*" body "${family}")
    set(exactness "#define precise\n")
    if(body MATCHES "EXACT")
      set(exactness "")
    endif()
    foreach(schedule IN LISTS schedules)
      string(MAKE_C_IDENTIFIER ${entry}_${schedule} id)
      flopcheck_schedule_text(tiled ${schedule} text)
      string(REPLACE "${PROJECT_SOURCE_DIR}/" "" text "${text}")
      flopcheck_generate(${target}/${id}.comp "#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_GOOGLE_include_directive : require
${exactness}${text}layout(local_size_x = THREADS) in;
layout(push_constant) uniform Arguments { int first_group; ${members}; } given;
void main() {
  group_id = given.first_group + int(gl_WorkGroupID.x);
  ${entry}(${arguments});
}\n")
      add_custom_command(OUTPUT ${folder}/${id}.inc
        COMMAND ${FLOPCHECK_GLSLANG} --quiet --target-env vulkan1.2 -g0 -x -I${PROJECT_SOURCE_DIR}
          ${folder}/${id}.comp -o ${folder}/${id}.inc
        DEPENDS ${folder}/${id}.comp ${sources} ${preludes}
        COMMENT "Compiling ${entry} of ${schedule} with glslang" VERBATIM)
      list(APPEND files ${folder}/${id}.inc)
      string(APPEND arrays "const uint32_t ${id}[] = {\n#include \"${id}.inc\"\n};\n")
      string(APPEND rows "{\"${schedule}\", \"${entry}\", ${id}},\n")
    endforeach()
  endforeach()

  flopcheck_generate(${target}/shaders.cpp "#include \"backends/vulkan/plugin/shaders.hpp\"
namespace flopcheck::vulkan {
namespace {\n${arrays}const Shader all[] = {\n${rows}};\n}
std::span<const Shader> shaders() { return all; }
}\n")
  set_source_files_properties(${folder}/shaders.cpp PROPERTIES OBJECT_DEPENDS "${files}"
    SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${folder}/shaders.cpp ${files})
endfunction()
