// The part of DeviceMeter that decides which 16-bit rows a device gets.
#include "bench/measure/device_meter.hpp"

namespace flopcheck {
namespace {

// A driver that emulates the units may take 20 times as long as in f32. A launch that would then
// come near a watchdog is not made until the 16-bit speed is known.
constexpr double max_unguarded_launch_s = 0.04;

// After the rows of its implementation, so that they share a worker.
void insert_row(const Result& row, DeviceRun& device) {
  if (find_result(device, row.what, row.implementation) != nullptr) return;
  std::vector<Result>& rows = device.results;
  const auto last = std::find_if(rows.rbegin(), rows.rend(), [&](const Result& other) {
    return other.implementation == row.implementation ||
           (row.implementation == portable && other.implementation == plugin_check);
  });
  rows.insert(last == rows.rend() ? rows.end() : last.base(), row);
}

}  // namespace

void DeviceMeter::add_matrix_rows(bool on_gpu) {
  const Device& device = device_.device;
  const Suite& suite = options_.suite;
  if (!has_16_bit(device) || test_->gflops == 0 || !std::ranges::any_of(device_.results, is_live))
    return;
  std::vector<Case> cases;
  if (on_gpu && suite.fits_matrix_cases) cases = fitting_matrix_cases(*test_, device);
  for (const auto& [what, off_host_only] : suite.matrix_cases) {
    if (on_gpu || !off_host_only)
      add_once(cases, {what.workload, what.shape, usual_16_bit(device)});
  }
  for (const Case& what : cases) {
    for (const std::string& implementation : target_.implementations) {
      if (implementation == portable || what.workload == "gemm")
        insert_row({what, implementation}, device_);
    }
    for (const std::string& library :
         what.workload == "gemm" ? target_.standard_libraries : Strings())
      insert_row({.what = what, .implementation = library, .optional = true}, device_);
  }
}

// A driver can have bf16 numbers and no matrices of them, which only its 16-bit worker finds out.
void DeviceMeter::ask_for_precision(Result& result, int round) {
  const Precision precision = result.what.precision;
  if (contains(asked_for_, precision) || !has_precision(device_.device, precision)) return;
  asked_for_.push_back(precision);
  if (ensure_worker(result, round))
    attempt(result, [&] { worker_->prepare({"gemm", {16, 16, 16}, precision}, portable); });
  if (result.outcome != Outcome::unsupported) return;
  (precision == Precision::f16 ? device_.device.has_f16 : device_.device.has_bf16) = false;
  device_.device.why_no_16_bit = result.detail;
  result = {.what = result.what, .implementation = portable, .required = result.required};
}

// Before the first round of a row of our own kernels.
void DeviceMeter::check_precision(Result& result, const RoundPlan& plan) {
  Case& what = result.what;
  if (is_16_bit(what.precision)) ask_for_precision(result, plan.index);
  const Case in_f16{what.workload, what.shape, Precision::f16};
  if (!has_precision(device_.device, what.precision) && device_.device.has_f16 &&
      !result.required && contains(options_.suite.matrix_cases, what, &SuiteCase::what) &&
      find_result(device_, in_f16, portable) == nullptr)
    what = in_f16;
  if (!has_precision(device_.device, what.precision))
    return set_failure(result, {Outcome::unsupported, why_not_in(what.precision, device_.device)});
  if (!is_16_bit(what.precision) || !is_live(result)) return;
  const double launch_s = predict_launch_s(*test_, what);
  if (test_->matrix_gflops > 0 || launch_s < max_unguarded_launch_s ||
      launch_s > longest_launch_s(device_, options_, result.required) ||
      !ensure_worker(result, plan.index))
    return;
  attempt(result, [&] {
    test_->matrix_gflops =
        climb_to_f32_rate(*worker_, plan.reference, device_, what.precision, test_->gflops);
  });
}

}  // namespace flopcheck
