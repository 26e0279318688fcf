#include "bench/facts/host/privacy.hpp"

#include <cctype>

#include "bench/os/files.hpp"
#include "bench/os/host.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {
namespace {

constexpr std::string_view path_ends = " \t\n:;,'\"()=";

// A user called nvidia or ubuntu must not change what these say.
bool is_system_path(std::string_view path) {
  return std::ranges::any_of(
      split("/usr/lib /usr/local/cuda /usr/local/nvidia /lib/ /lib64/ /etc/ /proc/ /sys/ /dev/ "
            "/windows/",
            " "),
      [&](const std::string& folder) { return lower_case(path).starts_with(folder); });
}

void replace_word(std::string& path, const std::string& word) {
  const auto is_border = [&](size_t at) {
    return at >= path.size() || std::isalpha(static_cast<unsigned char>(path[at])) == 0;
  };
  for (size_t at = path.find(word); at != std::string::npos; at = path.find(word, at + 1)) {
    if (is_border(at - 1) && is_border(at + word.size())) path.replace(at, word.size(), "USER");
  }
}

std::string private_path(std::string path, const std::string& home, const Strings& names) {
  if (home.size() > 1 && (path + "/").starts_with(home + "/")) path.replace(0, home.size(), "~");
  const std::string homes = "/home/";
  if (const size_t at = path.find(homes); at != std::string::npos) {
    size_t start = at + homes.size();
    if (path.compare(start, 6, "users/") == 0) start += 6;
    path.replace(start, path.find('/', start) - start, "USER");
  }
  if (is_system_path(path)) return path;
  for (const std::string& name : names) {
    if (!name.empty()) replace_word(path, name);
  }
  return path;
}

const Strings& own_names() {
  static const Strings names = {user_name(), environment_text("USER"),
                                environment_text("SUDO_USER"), host_name()};
  return names;
}

}  // namespace

std::string without_names(const std::string& text, const std::string& home, const Strings& names) {
  std::string shared;
  // A home folder's own name may hold a blank.
  const std::string source =
      home.size() > 1 && mentions(home, " ") ? replaced(text, home, "~") : text;
  for (size_t start = 0; start < source.size();) {
    const size_t end = std::min(source.find_first_of(path_ends, start), source.size());
    const std::string word = source.substr(start, end - start);
    shared +=
        (word.find_first_of("/\\") != std::string::npos ? private_path(word, home, names) : word) +
        source.substr(end, 1);
    start = end + 1;
  }
  return shared;
}

std::string without_profiles(std::string text, const std::string& home) {
  // Windows minds neither the case of letters nor which way a slash leans.
  const auto plain = [](const std::string& path) { return replaced(lower_case(path), "\\", "/"); };
  const std::string own = plain(home);
  const std::string others = ":/users/";
  for (size_t at = own.size() > 3 ? plain(text).find(own) : std::string::npos;
       at != std::string::npos; at = plain(text).find(own, at + 1)) {
    const size_t end = at + own.size();
    if (end == text.size() || contains(std::string_view("/\\;,'\""), text[end]))
      text.replace(at, own.size(), "~");
  }
  for (size_t at = plain(text).find(others); at != std::string::npos;
       at = plain(text).find(others, at + 1)) {
    const size_t start = at + others.size();
    text.replace(start, text.find_first_of("/\\;\"", start) - start, "USER");
  }
  return text;
}

std::string unless_own_name(const std::string& text) {
  return !text.empty() && text != "root" && contains(own_names(), text) ? "USER" : text;
}

std::string without_own_names(const std::string& text) {
  if (this_system == System::windows)
    return without_names(without_profiles(text, environment_text("USERPROFILE")), "", own_names());
  std::string home = environment_text("HOME");
  while (home.ends_with('/')) home.pop_back();
  return without_names(text, home, own_names());
}

}  // namespace flopcheck
