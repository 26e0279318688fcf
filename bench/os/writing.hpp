// What output_file.cpp and each system's own file of that name share.
#pragma once

#include "bench/os/output_file.hpp"

namespace flopcheck {

// A rewrite takes about a second for each 50 MB, and many hosts may be queueing.
inline constexpr double max_lock_wait_s = 300;

// Gathers the many small pieces that a rewrite gives.
void write_in_blocks(std::istream& old, const Rewrite& rewrite, const TextSink& write);

// For a path that is not standard output. Without `commit`, it changes nothing.
void rewrite_named(const std::string& path, const Rewrite& rewrite, bool commit, bool for_all);

}  // namespace flopcheck
