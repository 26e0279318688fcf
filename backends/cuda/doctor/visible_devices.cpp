#include "backends/cuda/doctor/visible_devices.hpp"

#include "bench/base/version.hpp"

namespace flopcheck {
namespace {

ListEnd take_gpu(size_t index, VisibleDevices& visible) {
  if (contains(visible.indices, index)) {
    visible.indices.clear();
    return ListEnd::repeated;
  }
  visible.indices.push_back(index);
  return ListEnd::complete;
}

ListEnd take_uuid(const std::string& entry, const Strings& uuids, VisibleDevices& visible) {
  if (entry.starts_with("MIG-")) {
    ++visible.mig_entries;
    return ListEnd::complete;
  }
  const auto fits = [&](const std::string& uuid) { return uuid.starts_with(entry); };
  if (std::ranges::count_if(uuids, fits) != 1) return ListEnd::no_such_gpu;
  return take_gpu(std::ranges::find_if(uuids, fits) - uuids.begin(), visible);
}

ListEnd take_index(const std::string& entry, size_t count, VisibleDevices& visible) {
  const size_t first = entry.starts_with('+') || entry.starts_with('-') ? 1 : 0;
  const size_t end = std::min(entry.find_first_not_of("0123456789", first), entry.size());
  if (end == first) return ListEnd::malformed;
  const auto index = static_cast<size_t>(version_part(entry, 0));
  if (entry.starts_with('-') && index > 0) return ListEnd::deliberate;
  if (end < entry.size()) visible.misread = entry;
  return index < count ? take_gpu(index, visible) : ListEnd::no_such_gpu;
}

}  // namespace

VisibleDevices parse_visible_devices(std::string_view value, const Strings& uuids) {
  VisibleDevices visible;
  for (size_t start = 0; visible.end == ListEnd::complete && start <= value.size();) {
    const size_t comma = std::min(value.find(',', start), value.size());
    const std::string entry = trim(value.substr(start, comma - start));
    const bool is_uuid = entry.starts_with("GPU-") || entry.starts_with("MIG-");
    if (start == 0) visible.by_index = !is_uuid;
    visible.last_entry = entry;
    if (entry.empty() || entry == "NoDevFiles") {
      visible.end = ListEnd::deliberate;
    } else if (is_uuid == visible.by_index) {
      visible.end = ListEnd::malformed;
    } else {
      visible.end =
          is_uuid ? take_uuid(entry, uuids, visible) : take_index(entry, uuids.size(), visible);
    }
    start = comma + 1;
  }
  return visible;
}

}  // namespace flopcheck
