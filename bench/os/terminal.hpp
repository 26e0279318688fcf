// The standard streams.
#pragma once

#include <cstddef>
#include <optional>

namespace flopcheck {

enum class Stream { output = 1, error = 2 };

// Whether the stream is a terminal that can show colours and redraw a line.
bool is_capable_terminal(Stream stream);

std::optional<size_t> terminal_columns(Stream stream);

// Makes them pass bytes unchanged, and a console show UTF-8. If one was closed, the next file
// opened would take its number and its output, so that is reserved.
void prepare_standard_streams();

}  // namespace flopcheck
