// The parts of the CUDA toolkit: their files' names, and the packages that hold them.
#pragma once

#include "bench/programs/program.hpp"

namespace flopcheck {

struct ToolkitPart {
  std::string_view stem;      // "libcublas", or "headers" for the runtime's.
  std::string_view suffixes;  // After ".so." in CUDA 11, 12 and 13; empty if unrelated to those.
  std::string_view wheel;     // Between "nvidia-" and "-cu12".
  std::string_view extra;     // Of the wheel cuda-toolkit, which replaces those names in CUDA 13.
  std::string_view conda;
};

// Null if the file is no part of the toolkit.
const ToolkitPart* toolkit_part(std::string_view file);
// "libcufft.so.11" for "libcufft" in CUDA 12; or "cufft64_11.dll"; empty if that is not known.
std::string toolkit_file_name(std::string_view stem, int cuda_major, System system);
// `part` is empty, or as in "_ops".
std::string cudnn_file_name(std::string_view part, int major, System system);
// The only major version of CUDA that has a file of this name, or 0.
int cuda_major_of(std::string_view file);

// Whether installing the requirement brings the part.
bool supplies(const Requirement& requirement, const ToolkitPart& part);
// What to give pip for that file.
std::string wheel_requirement(const ToolkitPart& part, std::string_view file, int cuda_major);
// The folder below site-packages in which pip puts the part.
std::string wheel_folder(const ToolkitPart& part, int cuda_major, System system);

// The oldest architecture that the toolkit supports: 75 for CUDA 13.
inline int oldest_architecture(int cuda_major) {
  return cuda_major >= 13 ? 75 : cuda_major == 12 ? 50 : cuda_major == 11 ? 35 : 0;
}

}  // namespace flopcheck
