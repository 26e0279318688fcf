// An OpenCL loader, such as a program's own, that reads a folder of its own.
#include "backends/opencl/doctor/listing.hpp"

#include "bench/machine/queries.hpp"
#include "bench/programs/program.hpp"

namespace flopcheck {
namespace {

Diagnoses private_loader(const Run& run) {
  std::vector<const IcdLoader*> loaders;
  if (ordinary_listing(run) != nullptr) loaders.push_back(&opencl_facts(run).loader);
  for (const Program& program : programs_of(run)) loaders.push_back(&program.loader);
  Diagnoses found;
  Strings judged;
  for (const IcdLoader* loader : loaders) {
    const Strings hidden = hidden_drivers(*loader, run);
    if (loader->path.empty() || loader->default_folder == system_vendors_folder || hidden.empty() ||
        !folder_settings(run).empty() || contains(judged, loader->path)) {
      continue;
    }
    judged.push_back(loader->path);
    Diagnosis cause{opencl_subject, "a private OpenCL loader hides the system's drivers",
                    loader->path + " reads " + loader->default_folder + " and not " +
                        system_vendors_folder + ", which has " + join(hidden, ", ")};
    for (const Program& program : programs_of(run)) {
      if (program.loader.path == loader->path && std::ranges::any_of(run.devices, is_working_gpu))
        cause.disables.push_back(subject_of(program));
    }
    found.push_back(cause);
  }
  return found;
}

constexpr FindingKind private_loader_table[] = {
    {"opencl-private-loader", Effect::warn, private_loader, "cl-1001 cl-1",
     "An ICD loader, such as conda's, reads a folder of its own and misses the system's drivers.",
     "in a conda environment install ocl-icd-system; otherwise set "
     "OCL_ICD_VENDORS=/etc/OpenCL/vendors/"},
};

}  // namespace

extern constexpr Topic private_loader_topic = {101, "A private OpenCL loader", private_loader_table,
                                               System::gnu_linux};

}  // namespace flopcheck
