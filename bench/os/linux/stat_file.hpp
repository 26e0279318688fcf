#pragma once

#include "bench/base/text.hpp"
#include "bench/os/files.hpp"

namespace flopcheck {

// The `stat` of a process or a thread in /proc.
class StatFile {
 public:
  // The process's name comes before these fields, and may hold spaces and brackets.
  explicit StatFile(const std::string& folder) {
    const std::string line = read_file(folder + "/stat", 4096).value_or("");
    fields_ = split(line.substr(line.rfind(')') + 1), " ");
  }

  // As proc(5) numbers them. Empty if the process has gone.
  enum Field : size_t { state = 3, threads = 20, start_time = 22, last_cpu = 39 };
  std::string operator[](Field field) const {
    return field - state < fields_.size() ? fields_[field - state] : "";
  }

 private:
  Strings fields_;
};

}  // namespace flopcheck
