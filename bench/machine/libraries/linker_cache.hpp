#pragma once

#include <map>
#include <string>
#include <string_view>

#include "bench/base/text.hpp"

namespace flopcheck {

// The paths for each name, the preferred one first, from the bytes of glibc's ld.so.cache. Damage
// gives fewer entries.
std::map<std::string, Strings> parse_linker_cache(std::string_view bytes);

}  // namespace flopcheck
