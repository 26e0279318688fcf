#include "bench/machine/host/surroundings.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "bench/base/version.hpp"
#include "bench/os/linux/descriptor.hpp"

namespace flopcheck {
namespace {

// As much as the kernel's buffer can be made to hold.
constexpr size_t max_log_bytes = 32 << 20;

struct Phrase {
  std::string_view driver;  // Other drivers use some of the same words.
  std::string_view words;   // Its parts, separated by "|", are all in the line.
  EventKind kind;
};

// The first that fits decides.
constexpr Phrase phrases[] = {
    {"NVRM: ", "Xid (", EventKind::xid},
    {"NVRM: ", "fallen off the bus", EventKind::off_bus},
    {"NVRM: ", "RmInitAdapter failed", EventKind::failed_start},
    {"amdgpu ", "device lost from bus", EventKind::off_bus},
    {"amdgpu ", "Fatal error during GPU init", EventKind::failed_start},
    {"amdgpu ", "GPU Recovery Failed", EventKind::failed_reset},
    {"amdgpu ", "ASIC reset failed", EventKind::failed_reset},
    {"amdgpu ", "GPU reset(|) failed", EventKind::failed_reset},
    {"amdgpu ", "uncorrectable hardware error", EventKind::memory_error},
    {"amdgpu ", "GPU reset begin", EventKind::reset},
    {"amdgpu ", "ring | timeout", EventKind::hang},
    {"amdgpu ", "page fault", EventKind::page_fault},
    {"kfd", "PCI rejects atomics", EventKind::no_atomics},
    {"i915 ", "Failed to reset chip", EventKind::failed_reset},
    {"i915 ", "following reset", EventKind::failed_reset},
    {"i915 ", "declaring|wedged", EventKind::failed_reset},
    {"i915 ", "Resetting chip", EventKind::reset},
    {"i915 ", "GPU HANG", EventKind::hang},
    {"i915 ", "Resetting | for ", EventKind::hang},
    {"xe ", "as wedged", EventKind::failed_reset},
    {"xe ", ": reset failed", EventKind::failed_reset},
    {"xe ", ": reset started", EventKind::reset},
    {"xe ", "Engine reset", EventKind::hang},
    {"xe ", "Timedout job", EventKind::hang},
};

bool fits(const Phrase& phrase, std::string_view line) {
  // amdgpu also reports that it has counted none.
  return mentions(line, phrase.driver) && !mentions(line, " 0 uncorrectable") &&
         std::ranges::all_of(split(phrase.words, "|"),
                             [&](const std::string& part) { return mentions(line, part); });
}

// NVIDIA's lines leave out the function.
std::string address_in(std::string_view line) {
  constexpr std::string_view form = "hhhh:hh:hh";
  const auto has_form = [](char letter, char wanted) {
    return wanted == 'h' ? std::isxdigit(static_cast<unsigned char>(letter)) != 0
                         : letter == wanted;
  };
  const auto* found = std::search(line.begin(), line.end(), form.begin(), form.end(), has_form);
  return found == line.end() ? "" : lower_case({found, found + form.size()}) + ".0";
}

// "4,1234,5678901,-;" counts microseconds, and "[ 5.678901]" seconds.
double seconds_in(const std::string& line) {
  if (line.starts_with('[')) return std::strtod(line.c_str() + 1, nullptr);
  const Strings header = split(line.substr(0, line.find(';')), ",");
  return header.size() < 3 ? 0 : parse_number(header[2]).value_or(0) * 1e-6;
}

// A read of /dev/kmsg gives one record, or EPIPE if some were overwritten meanwhile.
std::string read_all(int file) {
  std::string text;
  std::array<char, 8192> chunk{};
  while (text.size() < max_log_bytes) {
    const ssize_t count = read(file, chunk.data(), chunk.size());
    if (count > 0) text.append(chunk.data(), count);
    if (count == 0 || (count < 0 && errno != EPIPE && errno != EINTR)) break;
  }
  return text;
}

// Where only root may read the kernel's buffer, the groups adm and systemd-journal may read this.
std::string read_journal() {
  FILE* journal = popen(
      "journalctl --dmesg --quiet --no-pager --lines=50000 --output=short-monotonic 2>/dev/null",
      "r");
  if (journal == nullptr) return "";
  std::string text = read_all(fileno(journal));
  pclose(journal);
  return text;
}

}  // namespace

std::vector<KernelEvent> parse_kernel_log(std::string_view text) {
  std::vector<KernelEvent> events;
  // Older kernels start amdgpu's errors with the function's name, and give no address.
  for (const std::string& line : split(replaced(text, "[drm:amdgpu_", "amdgpu ["), "\n")) {
    const auto* phrase =
        std::ranges::find_if(phrases, [&](const Phrase& one) { return fits(one, line); });
    if (phrase == std::end(phrases)) continue;
    const std::string_view message = std::string_view(line).substr(line.find(phrase->driver));
    KernelEvent event{address_in(message), phrase->kind};
    if (event.kind == EventKind::xid)
      event.xid = version_part(message.substr(std::min(message.find("): "), message.size())), 0);
    event.last_s = seconds_in(line);
    count_event(event, events);
  }
  return events;
}

std::optional<std::vector<KernelEvent>> read_kernel_log() {
  const Descriptor buffer(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const std::string text = buffer ? read_all(buffer.get()) : read_journal();
  return text.empty() ? std::nullopt : std::optional(parse_kernel_log(text));
}

}  // namespace flopcheck
