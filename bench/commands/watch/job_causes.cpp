#include "bench/commands/watch/watch.hpp"

#include "bench/commands/examination.hpp"
#include "bench/programs/inspect.hpp"

namespace flopcheck {
namespace {

// A hung driver must not hold up the job's own end for a minute.
constexpr double listing_timeout_s = 10;

// The job's values of these would load its code into our helpers, or hide our plugins.
bool keeps_our_value(const std::string& name) {
  return name.starts_with("FLOPCHECK_") || (name.starts_with("LD_") && name != "LD_LIBRARY_PATH");
}

class ScopedFolder {
 public:
  explicit ScopedFolder(const std::string& folder)
      : former_(std::filesystem::current_path(ignored_)) {
    std::filesystem::current_path(folder, ignored_);
  }
  ScopedFolder(const ScopedFolder&) = delete;
  ScopedFolder& operator=(const ScopedFolder&) = delete;
  ~ScopedFolder() { std::filesystem::current_path(former_, ignored_); }

 private:
  std::error_code ignored_;
  std::filesystem::path former_;
};

}  // namespace

JobCauses find_job_causes(const JobOrigin& origin) {
  // Under another user's variables, we would load that user's libraries with our rights.
  if (!origin.same_user || !origin.same_files) {
    return {.machine_has_gpu =
                causes_in(list_machine({.timeout_s = listing_timeout_s})).machine_has_gpu,
            .obstacle = origin.executable.empty() ? "its process could not be read"
                        : origin.same_user
                            ? "it is in a container; run flopcheck in there"
                            : "it belongs to another user; run flopcheck as that user"};
  }
  Properties variables = origin.variables;
  std::erase_if(variables, [](const auto& entry) { return keeps_our_value(entry.first); });
  Strings own;
  for (const auto& entry : all_variables()) {
    if (!keeps_our_value(entry.first)) own.push_back(entry.first);
  }
  const ScopedVariables scoped(variables, own);
  const ScopedFolder folder(origin.folder);
  Observations listed = list_machine({.timeout_s = listing_timeout_s});
  edit_part<std::vector<Program>>(listed.facts) =
      inspect_running(origin.executable, origin.loaded_files);
  return causes_in(std::move(listed));
}

}  // namespace flopcheck
