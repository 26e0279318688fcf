#include <fmt/format.h>

#include "bench/workloads/blocks.hpp"
#include "bench/workloads/probes/probes.hpp"

namespace flopcheck::probes {

Checker exact_checker(const Plan& plan) {
  return [output = plan.buffers.back()](const ReadOutput& read) {
    Verification verification{Outcome::ok, 0, ""};
    std::vector<double> got;
    std::vector<double> expected;
    for_each_block(1, output.elements, [&](const Block& block) {
      got.resize(block.cols);
      expected.resize(block.cols);
      read(0, block.col, got);
      output.fill(block.col, expected);
      const auto [wrong, right] = std::ranges::mismatch(got, expected);
      if (wrong == got.end() || verification.outcome != Outcome::ok) return;
      verification = {Outcome::wrong_result, std::nullopt,
                      fmt::format("value {} is {} and should be {}",
                                  block.col + (wrong - got.begin()), *wrong, *right)};
    });
    return verification;
  };
}

}  // namespace flopcheck::probes
