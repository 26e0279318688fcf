#include "bench/programs/jobs/process_tree.hpp"

#include "bench/os/files.hpp"

namespace flopcheck {
namespace {

// The kernel allows 65,530 mappings.
constexpr size_t max_maps_bytes = 16 << 20;

bool is_gpu_node(std::string_view path) {
  // The last three are those of Jetson's and of Arm's own GPUs.
  static const Strings nodes =
      split("/dev/nvidia /dev/dri/ /dev/kfd /dev/dxg /dev/nvgpu /dev/nvhost- /dev/mali", " ");
  return starts_with_any(path, nodes);
}

// "12", "12 KiB" or "12 MiB".
double bytes_in(const std::string& text) {
  const int unit = text.ends_with("MiB") ? 1 << 20 : text.ends_with("KiB") ? 1 << 10 : 1;
  return parse_number(text.substr(0, text.find(' '))).value_or(0) * unit;
}

// The kernel's drm-usage-stats describes the keys.
void read_counters(const std::string& text, JobProcess& process) {
  Properties values;
  for (const std::string& line : split(text, "\n")) {
    if (const size_t colon = line.find(':'); colon != std::string::npos)
      values[line.substr(0, colon)] = trim(line.substr(colon + 1));
  }
  const auto number = [&](const std::string& key) {
    const auto found = values.find(key);
    return found == values.end() ? std::nullopt
                                 : parse_number(found->second.substr(0, found->second.find(' ')));
  };
  const std::string client = values["drm-pdev"] + " " + values["drm-client-id"] + " ";
  if (values["drm-driver"] == "amdgpu") {
    std::optional<double>& held = process.amd_bytes[{values["drm-pdev"], values["drm-client-id"]}];
    // An integrated GPU keeps most of it in the host's memory, which is called gtt.
    for (const std::string key : {"drm-memory-", "drm-resident-"}) {
      if (values.contains(key + "vram"))
        held = std::max(held.value_or(0),
                        bytes_in(values[key + "vram"]) + bytes_in(values[key + "gtt"]));
    }
    // amdgpu leaves out an engine that has not been used.
    if (!values["drm-client-id"].empty()) process.engines.try_emplace(client + "compute");
  }
  // Engines that copy or decode do not count.
  for (const std::string name : {"gfx", "compute", "render", "ccs", "rcs", "gpu"}) {
    const auto total = number("drm-total-cycles-" + name);
    if (const auto busy = number((total ? "drm-cycles-" : "drm-engine-") + name))
      process.engines[client + name] = {
          *busy, total, std::max(number("drm-engine-capacity-" + name).value_or(1), 1.0)};
  }
}

}  // namespace

Strings mapped_files(const std::string& folder) {
  const std::string maps = read_file(folder + "/maps", max_maps_bytes).value_or("");
  std::set<std::string_view> paths;
  for (size_t start = maps.find('/'); start != std::string::npos;) {
    const size_t end = std::min(maps.find('\n', start), maps.size());
    const std::string_view path = std::string_view(maps).substr(start, end - start);
    if (mentions(path, ".so") || is_gpu_node(path)) paths.insert(path);
    start = maps.find('/', end);
  }
  return {paths.begin(), paths.end()};
}

bool read_open_nodes(const std::string& folder, JobProcess& process) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder + "/fd", error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string target = link_target(entry->path());
    if (!is_gpu_node(target)) continue;
    add_once(process.nodes, target);
    if (target.starts_with("/dev/dri/"))
      read_counters(read_file(folder + "/fdinfo/" + entry->path().filename().string()).value_or(""),
                    process);
  }
  return !error;
}

void read_gpu_handles(const std::string& folder, JobProcess& process) {
  // In another user namespace the folder opens and its links do not.
  process.readable = read_open_nodes(folder, process) && !link_target(folder + "/exe").empty();
  for (const std::string& path : mapped_files(folder)) {
    if (is_gpu_node(path)) add_once(process.nodes, path);
    if (path == "/dev/nvidia-uvm") process.maps_unified_memory = true;
    note_library(path, process);
  }
}

}  // namespace flopcheck
