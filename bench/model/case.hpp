#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace flopcheck {

using Shape = std::vector<int64_t>;

struct Case {
  std::string workload;
  Shape shape;
  std::string precision = "f32";

  bool operator==(const Case&) const = default;
};

// The implementation made of our own kernels; every other one is a library.
inline const std::string portable = "portable";

// That of a plugin's own checks, whose cases have a name and no shape.
inline const std::string driver_check = "driver";

// "1024x1024x1024"
std::string shape_text(const Shape& shape);
// As --case takes it, without the default precision.
std::string case_text(const Case& what);

}  // namespace flopcheck
