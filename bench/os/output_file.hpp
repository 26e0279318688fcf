// Writes a file whole or not at all. A full disk or a kill leaves the old contents as they were.
#pragma once

#include <istream>

#include "bench/base/text.hpp"

namespace flopcheck {

// Gets the file's present contents, empty if there are none, and writes the new ones.
using Rewrite = std::function<void(std::istream& old, const TextSink& write)>;

// "-", or another name for whatever standard output is.
bool is_standard_output(const std::string& path);

// Writes a temporary file beside the target and renames it, under a lock that other flopcheck
// processes respect. A symbolic link is followed, and the file keeps its permissions. A pipe or a
// device is simply written to. Throws a UsageError that names the cause.
void rewrite_file(const std::string& path, const Rewrite& rewrite);

// Writes a whole text in that way. With `for_all`, every user may read the file despite the umask.
void write_whole_file(const std::string& path, std::string_view text, bool for_all = false);

// A dry run of rewrite_file: it reports the same errors and changes nothing.
void rehearse_rewrite(const std::string& path, const Rewrite& rewrite);

void write_standard_output(std::string_view text);
void write_standard_error(std::string_view text);

}  // namespace flopcheck
