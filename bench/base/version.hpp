#pragma once

#include <string>
#include <string_view>

namespace flopcheck {

// Gives -1, 0 or 1, by the numbers in each text: "570.124.04" is before "570.124.06".
int compare_versions(std::string_view one, std::string_view other);

// One of the numbers in the text, or 0 if it has too few: place 1 of "570.124.04" is 124.
int version_part(std::string_view version, size_t place);

}  // namespace flopcheck
