// The places in which Windows' ICD loader looks for drivers.
#include "backends/opencl/registrations/icd_files.hpp"

#include "bench/machine/host/windows/adapters.hpp"
#include "bench/os/files.hpp"
#include "bench/os/windows/registry.hpp"
#include "bench/os/windows/win32.hpp"

namespace flopcheck {
namespace {

// Microsoft's "OpenCL, OpenGL, and Vulkan Compatibility Pack", from its Store. Empty without it.
std::string compatibility_pack_driver() {
  const auto packages_of = system_function<LONG(PCWSTR, UINT32*, PWSTR*, UINT32*, WCHAR*)>(
      "GetPackagesByPackageFamily", "kernel32.dll");
  const auto folder_of =
      system_function<LONG(PCWSTR, UINT32*, PWSTR)>("GetPackagePathByFullName", "kernel32.dll");
  if (packages_of == nullptr || folder_of == nullptr) return "";
  constexpr UINT32 room = 8;
  UINT32 count = room;
  UINT32 letters = room * MAX_PATH;
  std::vector<PWSTR> names(count);
  std::wstring text(letters, L'\0');
  if (packages_of(L"Microsoft.D3DMappingLayers_8wekyb3d8bbwe", &count, names.data(), &letters,
                  text.data()) != ERROR_SUCCESS ||
      count == 0)
    return "";
  std::wstring folder(UNICODE_STRING_MAX_CHARS, L'\0');
  letters = UNICODE_STRING_MAX_CHARS;
  if (folder_of(names.front(), &letters, folder.data()) != ERROR_SUCCESS) return "";
  return real_path(from_wide(folder.c_str()) + "/x64/OpenCLOn12.dll");
}

std::vector<Icd> registrations(bool with_variable) {
  std::vector<Icd> icds;
  const auto add = [&](const std::string& library, const std::string& source) {
    const std::string key = with_slashes(library);
    if (!key.empty()) icds.push_back({.key = key, .library = key, .source = source});
  };
  for (const std::string& library :
       split(with_variable ? environment_text("OCL_ICD_FILENAMES") : "", ";"))
    add(library, "OCL_ICD_FILENAMES");
  for (const PresentAdapter& one : list_adapters()) {
    for (const std::string& library :
         one.adapter.problem == 0 ? registered_by(one, "OpenCLDriverName") : Strings())
      add(library, one.device.address);
  }
  const RegistryKey vendors(opencl_vendors_key);
  // Any other number turns the entry off.
  for (const std::string& library : vendors.value_names()) {
    if (vendors.number(library) == DWORD{0}) add(library, opencl_vendors_key);
  }
  add(compatibility_pack_driver(), "Microsoft's compatibility pack");
  return icds;
}

std::vector<Icd> with_real_paths(std::vector<Icd> icds, const LibrarySearch& search) {
  for (Icd& icd : icds) icd.real_path = search.find(icd.library).real_path;
  return icds;
}

}  // namespace

Strings all_icd_keys(const std::string& /*loader_file*/) {
  Strings keys;
  for (const Icd& icd : registrations(true)) add_once(keys, icd.key);
  return keys;
}

// Not all of its releases read the variable, and none does for an administrator.
IcdLoader describe_loader(const std::string& path, const LibrarySearch& search) {
  return {.path = path, .kind = "khronos", .loads = with_real_paths(registrations(false), search)};
}

std::vector<Icd> describe_icds(const Strings& keys, const LibrarySearch& search) {
  std::vector<Icd> icds = with_real_paths(registrations(true), search);
  std::erase_if(icds, [&](const Icd& icd) { return !contains(keys, icd.key); });
  return icds;
}

}  // namespace flopcheck
