// Binary segmentation over windows of every scale, so that a short dip in a long sequence is found
// too. Candidates are then checked against the medians on both sides, the weakest first.
#include "bench/compare/history/steps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace flopcheck {
namespace {

// The chance of a false step in all sequences together, if noise were normal and independent. Real
// noise is neither, so the threshold is raised by a quarter.
constexpr double false_steps = 0.01;
constexpr double heavy_tails = 1.25;
// A shared machine can stay slow for some runs. Differences over this many show noise that
// neighbours share.
constexpr size_t slow_period_runs = 7;
constexpr double outlier_deviations = 3;

// Replaces each outlier by the median of the five values around it. A real step is preserved.
Numbers without_spikes(const Numbers& values, double noise) {
  Numbers calm = values;
  const auto width = static_cast<ptrdiff_t>(2 * min_level_length - 1);
  for (ptrdiff_t at = 0; at < std::ssize(values); ++at) {
    const auto first =
        values.begin() + std::clamp<ptrdiff_t>(at - width / 2, 0, std::ssize(values) - width);
    const double usual = median(Numbers(first, first + width));
    if (std::abs(values[at] - usual) > outlier_deviations * noise) calm[at] = usual;
  }
  return calm;
}

double weight(size_t before, size_t after) {
  return std::sqrt(static_cast<double>(before * after) / static_cast<double>(before + after));
}

struct Split {
  size_t at = 0;
  double score = 0;
};

// `sums` has the sum of the values before each index.
Split best_split(const Numbers& sums, size_t first, size_t end) {
  Split best;
  for (size_t at = first + min_level_length; at + min_level_length <= end; ++at) {
    const double size = (sums[end] - sums[at]) / static_cast<double>(end - at) -
                        (sums[at] - sums[first]) / static_cast<double>(at - first);
    const double score = std::abs(size) * weight(at - first, end - at);
    if (score > best.score) best = {at, score};
  }
  return best;
}

// The indexes of possible steps, with 0 in front and the length at the end.
std::vector<size_t> candidates(const Numbers& sums, double bar) {
  std::vector<size_t> edges = {0, sums.size() - 1};
  for (std::vector<std::pair<size_t, size_t>> open = {{0, sums.size() - 1}}; !open.empty();) {
    const auto [first, end] = open.back();
    open.pop_back();
    Split best;
    for (size_t width = end - first; width >= 2 * min_level_length; width = width * 2 / 3) {
      for (size_t start = first; start + width / 2 < end; start += width / 2) {
        const size_t from = std::min(start, end - width);
        best = std::ranges::max(best, best_split(sums, from, from + width), {}, &Split::score);
      }
    }
    if (best.score < bar) continue;
    edges.push_back(best.at);
    open.insert(open.end(), {{first, best.at}, {best.at, end}});
  }
  std::ranges::sort(edges);
  return edges;
}

}  // namespace

double noise_of(const Numbers& values) {
  double noise = 0;
  for (const size_t lag : {size_t{1}, std::min(slow_period_runs, values.size() / 8)}) {
    Numbers differences;
    for (size_t at = lag; lag > 0 && at < values.size(); ++at)
      differences.push_back(values[at] - values[at - lag]);
    if (!differences.empty()) noise = std::max(noise, robust_deviation(differences) / std::sqrt(2));
  }
  return noise;
}

std::vector<size_t> find_steps(const Numbers& values, double noise, double min_size,
                               size_t sequences) {
  if (values.size() < 2 * min_level_length) return {};
  const Numbers calm = without_spikes(values, noise);
  Numbers sums(calm.size() + 1);
  std::partial_sum(calm.begin(), calm.end(), sums.begin() + 1);
  const double bar =
      noise * heavy_tails *
      normal_quantile(1 - false_steps / static_cast<double>(2 * sequences * calm.size()));
  std::vector<size_t> edges = candidates(sums, bar);

  const auto level = [&](size_t segment) {
    const auto part = std::span(calm).subspan(edges[segment], edges[segment + 1] - edges[segment]);
    return median({part.begin(), part.end()});
  };
  Numbers levels;
  for (size_t segment = 0; segment + 1 < edges.size(); ++segment) levels.push_back(level(segment));
  while (levels.size() > 1) {
    Split weakest{0, 1};
    for (size_t i = 1; i < levels.size(); ++i) {
      const double size = std::abs(levels[i] - levels[i - 1]);
      // Runs within one slow period are not independent, so a long level counts as fewer runs.
      const auto worth = [](size_t count) {
        return std::min(count, min_level_length + count / slow_period_runs);
      };
      const double confidence =
          size * weight(worth(edges[i] - edges[i - 1]), worth(edges[i + 1] - edges[i])) / bar;
      const double strength = std::min(size / min_size, confidence);
      if (strength < weakest.score) weakest = {i, strength};
    }
    if (weakest.at == 0) break;
    edges.erase(edges.begin() + static_cast<ptrdiff_t>(weakest.at));
    levels.erase(levels.begin() + static_cast<ptrdiff_t>(weakest.at));
    levels[weakest.at - 1] = level(weakest.at - 1);
  }
  for (size_t i = 1; i + 1 < edges.size(); ++i) {
    const Split best = best_split(sums, edges[i - 1], edges[i + 1]);
    if (best.at != 0) edges[i] = best.at;
  }
  return {edges.begin() + 1, edges.end() - 1};
}

}  // namespace flopcheck
