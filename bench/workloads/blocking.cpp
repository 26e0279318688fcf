#include "bench/workloads/blocking.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace flopcheck {
namespace {

// Costs are counted in multiply-adds. Fetching and packing an element of B costs about this many,
// and reading one where it is packed already, or one of A, costs less.
constexpr double pack_cost = 8;
constexpr double stream_cost = 4;
// A tile at the edge loads more for each FMA.
constexpr double edge_factor = 1.4;
// A block that starts inside a cache line reads two lines for each one.
constexpr double unaligned_factor = 1.1;
constexpr int64_t line_bytes = 64;
// Waking a second thread costs about a microsecond.
constexpr double second_thread_cost = 1e5;

// More would save under 1% of packing, and leave too few blocks to even out unequal cores.
constexpr int64_t max_block_rows = 2048;
// Depths are whole cache lines of A.
constexpr int64_t depth_unit = 16;
// The rows of B that Intel's L2 cache follows as streams. One or two rows of A give no hints.
constexpr int64_t max_streams = 32;
// A larger B is taken to come from main memory, which serves only a few streams well.
constexpr int64_t max_cached_bytes = 1 << 24;
constexpr int64_t memory_streams = 8;
// Any shallower, and a band spends too long on its part of C.
constexpr int64_t min_depth = 64;
// Deeper, and the rows' pages no longer stay in the TLB from one panel to the next.
constexpr int64_t max_fetch_depth = 256;
// Rows of B up to this long share their pages, so twice as many are read together.
constexpr int64_t short_row_bytes = 1024;
// Of a row of A, at a time, where B is in panels already.
constexpr int64_t packed_row_bytes = 2048;
// Half of the L1 cache.
constexpr int64_t panel_bytes = 1 << 14;
// Addresses this far apart share a set of that cache.
constexpr int64_t l1_way_bytes = 1 << 12;
constexpr int64_t l2_way_bytes = 1 << 16;

struct Limits {
  int64_t max_rows, max_cols;
  int64_t col_unit;
  double b_cost;
};

int64_t block_reals(const Schedule& schedule) {
  return parameter(schedule, "BLOCK_KIB") * 1024 / real_bytes(schedule);
}

// The division that leaves the busiest thread the least to do.
Blocking divide(const Schedule& schedule, const DeviceClaims& device, const Product& product,
                const Limits& limits) {
  const int64_t threads = device.compute_units;
  const int64_t panel = panel_cols(schedule);
  const int64_t bytes = real_bytes(schedule);
  Blocking best{};
  double best_cost = std::numeric_limits<double>::infinity();
  const auto consider = [&](int64_t rows, int64_t cols) {
    const int64_t groups = divide_up(product.rows, rows) * divide_up(product.cols, cols);
    const double col_work =  // NOLINTNEXTLINE(bugprone-integer-division): the whole panels.
        static_cast<double>(cols / panel * panel) + edge_factor * static_cast<double>(cols % panel);
    const bool unaligned = cols < product.cols && cols * bytes % line_bytes != 0;
    const double step =
        (unaligned ? unaligned_factor : 1) * static_cast<double>(rows) * (col_work + stream_cost) +
        limits.b_cost * static_cast<double>(cols);
    const double cost = static_cast<double>(divide_up(groups, threads) * product.depth) * step +
                        (groups > 1 ? second_thread_cost : 0);
    if (cost >= best_cost) return;
    best_cost = cost;
    best = {rows, cols, groups};
  };

  const int64_t fewest_down = divide_up(product.rows, limits.max_rows);
  // A block may be an eighth too wide, where that saves a sliver of one.
  const int64_t fewest_across = divide_up(product.cols, limits.max_cols + limits.max_cols / 8);
  const int64_t most_across = divide_up(product.cols, limits.max_cols) + threads;
  const int64_t across_step = std::max<int64_t>(1, (most_across - fewest_across) / (4 * threads));
  for (int64_t across = most_across; across >= fewest_across; across -= across_step) {
    for (int64_t down = fewest_down; down < fewest_down + threads; ++down) {
      const int64_t rows = divide_up(product.rows, down);
      for (const int64_t unit : {std::max(panel, limits.col_unit), limits.col_unit})
        consider(rows, round_up(divide_up(product.cols, across), unit));
    }
  }
  return best;
}

// The depth in equal parts of at most `most`.
int64_t even_depth(int64_t depth, int64_t most) {
  return std::min(depth, round_up(divide_up(depth, divide_up(depth, most)), depth_unit));
}

int64_t fetch_depth_for(const Schedule& schedule, int64_t rows, const Product& product) {
  const int64_t row_bytes = product.cols * real_bytes(schedule);
  const int64_t streams = parameter(schedule, "STREAM_DEPTH");
  // Rows a power of two apart can use only a few of a cache's sets.
  const int64_t spacing = std::gcd(row_bytes, l2_way_bytes);
  if (rows <= 2 && row_bytes > max_cached_bytes / product.depth) return memory_streams;
  if (rows <= 2) return std::min(streams, spacing < l1_way_bytes ? max_streams : depth_unit);
  if (rows <= parameter(schedule, "TILE_ROWS")) return streams;
  const int64_t factor = row_bytes <= short_row_bytes ? 2 : 1;
  // A panel of these rows stays in L1 for the next tile, where it is not packed.
  if (rows <= parameter(schedule, "UNPACKED_ROWS"))
    return factor * panel_bytes / real_bytes(schedule) / panel_cols(schedule);
  return std::clamp(parameter(schedule, "BLOCK_KIB") * 1024 / spacing, min_depth,
                    factor * max_fetch_depth);
}

}  // namespace

int64_t panel_cols(const Schedule& schedule) {
  return parameter(schedule, "TILE_VECTORS") * parameter(schedule, "VECTOR_WIDTH");
}

Blocking block_plain_product(const Schedule& schedule, const DeviceClaims& device,
                             const Product& product) {
  const int64_t width = parameter(schedule, "VECTOR_WIDTH");
  const int64_t band_rows = long_side * parameter(schedule, "TILE_ROWS");
  const int64_t reals = block_reals(schedule);
  // Long rows of A stream best, but a few rows are cached, and then long rows of B matter more.
  // A single band keeps no block of B, and only its part of C must stay in the cache.
  const int64_t depth =
      product.rows <= band_rows
          ? 4 * std::max(product.rows, depth_unit)
          : std::min({product.depth, 4 * product.rows, parameter(schedule, "BLOCK_DEPTH")});
  const int64_t max_cols = std::max(reals / std::max(depth, min_depth), panel_cols(schedule));
  Blocking block =
      divide(schedule, device, product,
             {max_block_rows, max_cols, product.rows == 1 ? long_side * width : width, pack_cost});
  block.cols = std::min(block.cols, round_up(product.cols, width));

  const bool keeps_b = block.rows > band_rows || block.cols < panel_cols(schedule);
  block.fetch_depth = fetch_depth_for(schedule, block.rows, product);
  block.depth =
      even_depth(product.depth, keeps_b ? std::max(depth, reals / block.cols) : block.fetch_depth);
  block.kept_cols = keeps_b ? block.cols : panel_cols(schedule);
  return block;
}

Blocking block_packed_product(const Schedule& schedule, const DeviceClaims& device,
                              const Product& product, int64_t col_unit) {
  // Half of a block's room goes to its rows of A, and a quarter to its sums.
  const int64_t reals = block_reals(schedule);
  const int64_t depth = packed_row_bytes / real_bytes(schedule);
  const int64_t max_rows = reals / 2 / depth;
  const int64_t max_cols = std::max(col_unit, reals / 4 / std::min(product.rows, max_rows));
  Blocking block = divide(schedule, device, product, {max_rows, max_cols, col_unit, stream_cost});
  block.depth = depth;
  const int64_t threads = std::min<int64_t>(device.compute_units, block.groups);
  block.fetch_depth = product.depth * product.cols / threads > 2 * reals ? depth : 0;
  return block;
}

}  // namespace flopcheck
