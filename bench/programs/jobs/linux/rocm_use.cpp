#include "bench/programs/jobs/process_tree.hpp"

#include "bench/machine/host/surroundings.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/files.hpp"
#include "bench/vendors/amd/kfd.hpp"

namespace flopcheck {
namespace {

// The runtime opens every card as it starts, and takes a little of each. A job that computes has
// 140 MiB or more.
constexpr double min_working_bytes = 32 << 20;
// The driver and its firmware keep less than this for themselves.
constexpr double max_drivers_bytes = 512 << 20;
constexpr double search_interval_s = 15;

bool drives_display(const std::string& folder) {
  return std::ranges::any_of(
      list_matching(folder, "drm/card*/card*/enabled"),
      [](const auto& path) { return read_file(path).value_or("").starts_with("enabled"); });
}

// AMD has confirmed this bug for gfx906, gfx11 and gfx12, and users report it of gfx10.
bool may_stick_at_full(const std::string& address) {
  constexpr int first_instinct = 90008;
  constexpr int first_rdna = 100000;
  return std::ranges::none_of(
      read_kfd_nodes().value_or(std::vector<KfdNode>()), [&](const KfdNode& node) {
        return node.address == address && node.gfx_version >= first_instinct &&
               node.gfx_version < first_rdna;
      });
}

}  // namespace

std::vector<RocmUse> RocmReader::read(const std::vector<JobProcess>& processes,
                                      const std::set<int>& other_pids) {
  std::map<std::string, std::optional<double>> held;
  // A forked worker inherits the files, and is the same client.
  std::set<std::pair<std::string, std::string>> counted;
  size_t own_clients = 0;
  for (const JobProcess& process : processes) {
    if (!has_node(process, "/dev/kfd")) continue;
    const size_t known = counted.size();
    for (const auto& [client, bytes] : process.amd_bytes) {
      std::optional<double>& sum = held[client.first];
      if (counted.insert(client).second && bytes) sum = sum.value_or(0) + *bytes;
    }
    own_clients += counted.size() > known ? 1 : 0;
  }
  std::erase_if(held,
                [](const auto& card) { return card.second && *card.second < min_working_bytes; });
  if (held.empty()) return {};
  if (now_s() >= next_search_s_) {
    next_search_s_ = now_s() + search_interval_s;
    JobProcess all;
    for (const int pid : other_pids) read_open_nodes("/proc/" + std::to_string(pid), all);
    cards_of_others_.clear();
    for (const auto& card : all.amd_bytes) cards_of_others_.insert(card.first.first);
  }
  // Only the folders' names: reading their files as a job ends could crash some kernels.
  const bool only_client = list_folder("/sys/class/kfd/kfd/proc").size() <= own_clients;
  std::vector<RocmUse> cards;
  for (const auto& [address, bytes] : held) {
    const std::string folder = pci_folder_of(address);
    const auto percent = read_number(folder + "/gpu_busy_percent");
    // Other users' and other containers' programs show only by their memory.
    const double used_bytes = read_number(folder + "/mem_info_vram_used").value_or(0);
    cards.push_back({.address = address,
                     .busy = percent && bytes ? std::optional(*percent / 100) : std::nullopt,
                     .memory_busy = read_number(folder + "/mem_busy_percent") > 0,
                     .may_stick_at_full = may_stick_at_full(address),
                     .alone = only_client && !cards_of_others_.contains(address) &&
                              !drives_display(folder) &&
                              used_bytes < bytes.value_or(0) + max_drivers_bytes});
  }
  return cards;
}

}  // namespace flopcheck
