#include "bench/model/case.hpp"

#include "bench/base/names.hpp"

namespace flopcheck {

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const int64_t size : shape) text += (text.empty() ? "" : "x") + std::to_string(size);
  return text;
}

std::string case_text(const Case& what) {
  if (what.shape.empty()) return what.workload;
  return what.workload + ":" + shape_text(what.shape) +
         (what.precision == Precision::f32 ? "" : ":" + name_of(what.precision));
}

}  // namespace flopcheck
