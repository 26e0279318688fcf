#include "bench/machine/libraries/windows/toolkits.hpp"

#include "bench/os/files.hpp"
#include "bench/os/variables.hpp"

namespace flopcheck {

Strings installed_toolkits() {
  Strings folders =
      list_matching(environment_text("ProgramFiles"), "NVIDIA GPU Computing Toolkit/CUDA/v*");
  for (const auto& [name, value] : all_variables()) {
    if (name.starts_with("CUDA_PATH")) folders.push_back(value);
  }
  Strings toolkits;
  // Uninstalling one leaves its folder behind.
  for (const std::string& folder : folders) {
    if (is_folder(folder + "/bin")) add_once(toolkits, real_path(folder));
  }
  return toolkits;
}

Strings toolkit_dll_folders() {
  Strings folders;
  for (const std::string& toolkit : installed_toolkits())
    append(folders, {toolkit + "/bin", toolkit + "/bin/x64"});
  // cuDNN 9 has a folder for each version of CUDA.
  for (const char* pattern :
       {"NVIDIA/CUDNN/v*/bin", "NVIDIA/CUDNN/v*/bin/*", "NVIDIA/CUDNN/v*/bin/*/x64"})
    append(folders, list_matching(environment_text("ProgramFiles"), pattern));
  std::erase_if(folders, [](const std::string& folder) { return !is_folder(folder); });
  return folders;
}

}  // namespace flopcheck
