// Shared libraries and the registrations of drivers, as found by reading files.
#pragma once

#include "bench/base/text.hpp"

namespace flopcheck {

// Which file the dynamic linker would load for a name.
struct Library {
  std::string name;
  std::string path;  // Empty if it would find none.
  std::string real_path;
  std::string found_by;  // "the LD_LIBRARY_PATH entry /opt/lib"
  // Other files that could be meant: later on the search path, off it, or of another version.
  Strings alternatives;
  std::string needed_by;  // The file or framework that wants it.
  bool required = false;  // Linked, or declared by a framework. Otherwise opened by name.
  bool empty_file = false;
  bool partly = false;  // It is not required, but some of the program's work cannot do without it.
  std::string release;  // Of a part of cuDNN or cuBLAS, where that is known: "9.1.0".
};

using Libraries = std::vector<Library>;

// Null unless the name was looked for and found. "libcuda.so.1" also finds nvcuda.dll, and so on.
const Library* found_library(const Libraries& libraries, std::string_view name);
// "libcublas" for "libcublas.so.12", and for "libcublas-74a4c495.so.12" as wheels rename it. A
// DLL has the stem of its counterpart on Linux, so cublas64_12.dll has this one too.
std::string library_stem(std::string_view name);
// "11.0" for "libcudart.so.11.0" and for "cudart64_110.dll"; empty if the name has none.
std::string library_version(std::string_view name);
// Its stem, or "libcudnn" for any part of cuDNN.
std::string family_of(std::string_view name);
bool is_dll(std::string_view name);
// Of Microsoft's Visual C++ Redistributable.
bool is_visual_cpp_library(std::string_view name);
// "/opt/lib/libcuda.so -> /opt/stubs/libcuda.so, through the LD_LIBRARY_PATH entry /opt/lib"
std::string library_text(const Library& library);

// One registration of an OpenCL or Vulkan driver.
struct Icd {
  std::string key;  // A .icd file, or a library that a variable names.
  bool readable = true;
  std::string bytes;      // The file's.
  std::string library;    // The name that a loader takes from them.
  std::string real_path;  // Empty if that name leads to no file.
  // On Windows, where the key is the DLL: an adapter's address, a registry key, a variable's or a
  // package's name.
  std::string source;
};

// The same text for every registration of one driver.
inline const std::string& driver_file_of(const Icd& icd) {
  return icd.real_path.empty() ? icd.library : icd.real_path;
}

}  // namespace flopcheck
