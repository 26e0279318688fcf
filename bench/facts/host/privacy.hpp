// Takes the user's and the machine's names out of text that is to be shared.
#pragma once

#include <string>

#include "bench/base/text.hpp"

namespace flopcheck {

// The home folder becomes "~", and anyone's folder under /home becomes /home/USER. So does each of
// `names` where it is a word in a path outside the system's folders.
std::string without_names(const std::string& text, const std::string& home, const Strings& names);

// The same for Windows' home folder, and for anyone's under C:\Users.
std::string without_profiles(std::string text, const std::string& home);

// With this process's own.
std::string without_own_names(const std::string& text);

// The same for text that holds no path and means nothing to the rules, such as a group's name.
std::string unless_own_name(const std::string& text);

}  // namespace flopcheck
