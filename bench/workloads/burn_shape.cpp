#include "bench/workloads/suite.hpp"

#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

// Short launches make sharp pulses, and many chances for a rare fault.
constexpr double usual_burn_launch_s = 0.008;
constexpr double longest_burn_launch_s = 0.05;
constexpr int64_t least_burn_size = 32;
// A product this wide fills the largest GPU several times over.
constexpr int64_t largest_burn_side = 4096;
// On a card with little memory the product is made narrower, but it must still fill the card.
constexpr int64_t least_narrowed_side = 1024;
constexpr int64_t usual_burn_depth = 2048;
// Tensor cores need about half of this for their check to cost little.
constexpr int64_t largest_burn_depth = 65536;
// Under the promised 5%, by more than the noise of measuring it.
constexpr double wanted_check_share = 0.04;
// For the inputs and the output of one load. Its copies of them take up to as much again.
constexpr double load_share_of_memory = 0.1;
constexpr double checked_launch_s = 3e-4;
// The host verifies this in a few hundredths of a second.
constexpr int64_t largest_checked_side = 2048;

// A library is given its inputs in f32, whatever the precision.
bool leaves_room(const Case& what, double free_bytes) {
  return demand_of({what.workload, what.shape}).bytes <= load_share_of_memory * free_bytes;
}

}  // namespace

Case burn_case(double gflops, double free_bytes) {
  Case what{"gemm", {largest_burn_side, largest_burn_side, usual_burn_depth}};
  Shape& sizes = what.shape;
  while (sizes[2] > least_burn_size &&
         (operation_count(what) > usual_burn_launch_s * gflops * 1e9 ||
          !leaves_room(what, free_bytes))) {
    sizes = sizes[0] > least_burn_size ? Shape{sizes[0] / 2, sizes[1] / 2, sizes[2]}
                                       : Shape{sizes[0], sizes[1], sizes[2] / 2};
  }
  return what;
}

Case checked_case(double gflops) {
  int64_t side = largest_checked_side;
  const auto with_side = [&] { return Case{"gemm", {side, side, side / 2}}; };
  while (side > 2 * least_burn_size &&
         operation_count(with_side()) > checked_launch_s * gflops * 1e9)
    side /= 2;
  return with_side();
}

std::optional<Case> deeper_case(const Case& what, const BurnLoad& load, double free_bytes) {
  Case deeper = what;
  for (int factor = 1; load.check_share > factor * wanted_check_share; factor *= 2) {
    Case next = deeper;
    next.shape[2] *= 2;
    if (!leaves_room(next, free_bytes) && next.shape[0] > least_narrowed_side)
      next.shape = {next.shape[0] / 2, next.shape[1] / 2, next.shape[2]};
    if (next.shape[2] > largest_burn_depth || !leaves_room(next, free_bytes) ||
        2 * factor * load.launch_s > longest_burn_launch_s)
      break;
    deeper = next;
  }
  return deeper == what ? std::nullopt : std::optional(deeper);
}

}  // namespace flopcheck
