// Reads OpenCL's facts.
#include "backends/opencl/doctor/listing.hpp"
#include "backends/opencl/doctor/stored.hpp"
#include "backends/opencl/registrations/icd_files.hpp"
#include "backends/opencl/registrations/loader.hpp"
#include "bench/machine/queries.hpp"
#include "bench/measure/workers/driver_checks.hpp"
#include "bench/os/files.hpp"

namespace flopcheck {
namespace {

Strings opencl_sdks() {
  Strings folders = list_like("/opt/intel", "opencl");
  append(folders, list_like("/opt", "AMDAPPSDK"));
  for (const char* variable : {"INTELOCLSDKROOT", "AMDAPPSDKROOT"}) {
    if (is_folder(environment_text(variable))) add_once(folders, environment_text(variable));
  }
  return folders;
}

void send_listing(DriverChecks& checks, Facts& facts, const std::string& driver,
                  const std::string& beside) {
  checks.send({{"op", "opencl"}, {"driver", driver}, {"beside", beside}},
              edit_part<OpenClFacts>(facts).listings.emplace_back(Listing{{}, driver, beside}));
}

// A driver that works alone and not in an ordinary program is tried beside the C++ runtime and, if
// that was not the cause, beside each other driver.
void send_experiments(DriverChecks& checks, Facts& facts, bool in_pairs) {
  for (const Driver* driver : lost_drivers(facts)) {
    if (!in_pairs) send_listing(checks, facts, driver->key, cpp_runtime);
    if (!in_pairs || failed_experiment(facts, *driver) != nullptr) continue;
    for (const Icd& other : opencl_facts(facts).loader.loads) {
      if (checks.has_room() && !registers(other, *driver, facts))
        send_listing(checks, facts, driver->key, other.library);
    }
  }
}

// "24.35" for Intel's compute runtime, whose strings hold the year, the week and the build, as in
// "24.35.30872". Empty if the file does not show it.
std::string read_intel_runtime_version(const std::string& library) {
  constexpr size_t max_library_bytes = 64 << 20;
  constexpr std::string_view form("\0dd.dd.ddddd", 12);
  const std::string bytes = read_file(library, max_library_bytes).value_or("");
  const auto found = std::search(
      bytes.begin(), bytes.end(), form.begin(), form.end(), [](char letter, char wanted) {
        return wanted == 'd' ? letter >= '0' && letter <= '9' : letter == wanted;
      });
  return found == bytes.end() ? "" : std::string(found + 1, found + 6);
}

}  // namespace

void read_opencl(Facts& facts, const LibrarySearch& search) {
  auto& opencl = edit_part<OpenClFacts>(facts);
  Libraries& libraries = facts.machine.libraries;
  const Library loader = libraries.emplace_back(search.find(opencl_library));
  if (!loader.path.empty()) opencl.loader = describe_loader(loader.real_path, search);
  opencl.icds = describe_icds(all_icd_keys(opencl.loader.path), search);
  if (this_system == System::windows) return;
  for (const char* name : {"libnvidia-opencl.so.1", "libamdocl64.so", "libintelocl.so"})
    libraries.push_back(search.find(name));
  // Intel's GPU driver lies in a folder of its own.
  libraries.push_back(search.find(
      "libigdrcl.so", {.later = {{"/usr/lib/x86_64-linux-gnu/intel-opencl", "its usual folder"},
                                 {"/usr/local/lib/intel-opencl", "its usual folder"}}}));
  opencl.system_icds = describe_icds(icd_files_in(system_vendors_folder), search);
  opencl.opencl_sdks = opencl_sdks();
}

void check_opencl(DriverChecks& checks, Facts& facts, CheckStep step) {
  if (step == CheckStep::while_listing)
    return send_listing(checks, facts, "", by_system(cpp_runtime, ""));
  if (step == CheckStep::after_listing) mark_placeholders_absent(facts);
  // Windows' loader cannot be kept to one driver.
  if (this_system != System::windows) send_experiments(checks, facts, step == CheckStep::last);
  if (step != CheckStep::last) return;
  for (const Driver* driver : opencl_drivers_named("intel-gpu", facts)) {
    const Icd* icd = find_icd(facts, driver->key);
    if (driver->outcome == Outcome::absent && icd != nullptr)
      edit_part<OpenClFacts>(facts).intel_runtime_version =
          read_intel_runtime_version(icd->real_path);
  }
}

}  // namespace flopcheck
