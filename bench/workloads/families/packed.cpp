#include "bench/workloads/families/packed.hpp"

#include <limits>
#include <numeric>

namespace flopcheck {
namespace {

// Costs are counted in multiply-adds. Fetching and packing an element of B costs about this many,
// and reading one where it is packed already, or one of A, costs less.
constexpr double pack_cost = 8;
constexpr double stream_cost = 4;
// A tile at the edge loads more for each FMA, and most of all if it is one vector wide.
constexpr double edge_factor = 1.15;
constexpr double one_vector_factor = 1.4;
// A block that starts inside a cache line reads two lines for each one.
constexpr double unaligned_factor = 1.1;
constexpr int64_t line_bytes = 64;
// Waking a second thread costs about a microsecond.
constexpr double second_thread_cost = 1e5;
// An element of a partial sum moves to another core's cache and back.
constexpr double partial_sum_cost = 20;
// Where two cores work side by side on a row of C, each prefetches the other's cache lines. This is
// for one pass over one row, between what near and far cores pay.
constexpr double seam_cost = 1e4;
// Fewer partial sums are added faster than a second thread starts.
constexpr int64_t min_sum_share = 4096;

// More would save under 1% of packing, and leave too few blocks to even out unequal cores.
constexpr int64_t max_block_rows = 2048;
// Depths are whole cache lines of A.
constexpr int64_t depth_unit = 16;
// The tiles for this many rows of A give no hints, and rely on the hardware's prefetching.
constexpr int64_t unhinted_rows = 3;
// The rows of B that Intel's L2 cache follows as streams.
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
// How much of a row of A is read at a time, where B is in panels already.
constexpr int64_t packed_row_bytes = 2048;
// Half of the L1 cache.
constexpr int64_t panel_bytes = 1 << 14;
// Addresses this far apart share a set of that cache, which has at least this many lines.
constexpr int64_t l1_ways = 8;
constexpr int64_t l1_way_bytes = 1 << 12;
constexpr int64_t l2_way_bytes = 1 << 16;
// Rows of B that are a multiple of this apart leave too few sets for a panel to stay in L1.
constexpr int64_t crowded_spacing = 512;
// A band's rows of A stay in the L2 cache beside a block of B.
constexpr int64_t band_tiles = 12;

struct BlockLimits {
  int64_t max_rows, max_cols;
  int64_t col_unit;
  double b_cost;
  int64_t pass_depth = 0;  // The depth of one pass over C; 0 if the sums are kept elsewhere.
};

int64_t band_rows(const Schedule& schedule) {
  return band_tiles * parameter(schedule, "TILE_ROWS");
}

int64_t block_reals(const Schedule& schedule) {
  return parameter(schedule, "BLOCK_KIB") * 1024 / real_bytes(schedule);
}

// The depth in equal parts of at most `most`.
int64_t even_depth(int64_t depth, int64_t most) {
  return std::min(depth, round_up(divide_up(depth, divide_up(depth, most)), depth_unit));
}

struct Division {
  Blocking block{};
  double cost = std::numeric_limits<double>::infinity();  // For the busiest thread.
};

// The best division of the output alone.
Division divide(const Schedule& schedule, int64_t threads, const Product& product,
                const BlockLimits& limits) {
  const int64_t panel = panel_cols(schedule);
  const int64_t width = parameter(schedule, "VECTOR_WIDTH");
  const int64_t bytes = real_bytes(schedule);
  // The cost for one group of each step along the depth.
  const auto step_cost = [&](int64_t rows, int64_t cols) {
    const int64_t edge = cols % panel;
    const double col_work =
        static_cast<double>(cols - edge) +
        (edge == width ? one_vector_factor : edge_factor) * static_cast<double>(edge);
    const bool unaligned = cols < product.cols && cols * bytes % line_bytes != 0;
    return (unaligned ? unaligned_factor : 1) * static_cast<double>(rows) *
               (col_work + stream_cost) +
           limits.b_cost * static_cast<double>(cols);
  };
  Division best;
  const auto consider = [&](int64_t rows, int64_t cols) {
    const int64_t groups = divide_up(product.rows, rows) * divide_up(product.cols, cols);
    // With more groups than threads, neighbours do not run at the same time.
    const bool has_seam = cols < product.cols && groups <= threads && limits.pass_depth > 0;
    const int64_t passes = has_seam ? divide_up(product.depth, limits.pass_depth) : 0;
    const double cost =
        seam_cost * static_cast<double>(passes * rows) +
        static_cast<double>(divide_up(groups, threads) * product.depth) * step_cost(rows, cols) +
        (groups > 1 ? second_thread_cost : 0);
    if (cost < best.cost) best = {{rows, cols, groups}, cost};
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

// Threads that share the depth read no part of A or B twice, but their sums must be added up.
Blocking divide_with_depth(const Schedule& schedule, int64_t threads, const Product& product,
                           const BlockLimits& limits) {
  const int64_t outputs = product.rows * product.cols;
  const int64_t share = std::max(min_sum_share, round_up(divide_up(outputs, threads), depth_unit));
  Division best;
  for (int64_t wanted = 1; wanted <= threads; ++wanted) {
    if (threads % wanted != 0) continue;
    const int64_t depth = even_depth(product.depth, divide_up(product.depth, wanted));
    const int64_t parts = divide_up(product.depth, depth);
    // The partial sums may take no more room than A and B.
    if ((parts - 1) * outputs > product.depth * (product.rows + product.cols)) break;
    Division one = divide(schedule, threads / wanted, {product.rows, product.cols, depth}, limits);
    const auto moved =
        static_cast<double>(std::max(outputs, (parts - 1) * std::min(share, outputs)));
    if (parts > 1) one.cost += 2 * second_thread_cost + partial_sum_cost * moved;
    if (one.cost >= best.cost) continue;
    best = one;
    best.block.groups *= parts;
    best.block.parts = parts;
    best.block.part_depth = depth;
    best.block.sum_share = share;
  }
  return best.block;
}

// Rows of B a power of two apart can use only a few of a cache's sets.
int64_t row_spacing(const Schedule& schedule, const Product& product) {
  return std::gcd(product.cols * real_bytes(schedule), l2_way_bytes);
}

// A copy of B costs more than it saves for a few rows, or for one band if B's panel can stay in L1.
bool packs_for(const Schedule& schedule, int64_t rows, const Product& product) {
  if (rows > band_rows(schedule)) return true;
  return rows > parameter(schedule, "UNPACKED_ROWS") &&
         row_spacing(schedule, product) >= crowded_spacing;
}

int64_t fetch_depth_for(const Schedule& schedule, int64_t rows, const Product& product) {
  const int64_t row_bytes = product.cols * real_bytes(schedule);
  const int64_t streams = parameter(schedule, "STREAM_DEPTH");
  const int64_t spacing = row_spacing(schedule, product);
  if (rows <= unhinted_rows) {
    if (row_bytes > max_cached_bytes / product.depth) return memory_streams;
    if (spacing >= l1_way_bytes) return rows == 1 ? l1_ways : 2 * l1_ways;
  }
  if (rows == 1) return std::min(streams, max_streams);
  if (rows <= parameter(schedule, "TILE_ROWS")) return streams;
  const int64_t factor = row_bytes <= short_row_bytes ? 2 : 1;
  // A panel of these rows stays in L1 for the next tiles. With only one more, fewer passes over C
  // gain more.
  const int64_t cached = factor * panel_bytes / real_bytes(schedule) / panel_cols(schedule);
  if (rows <= 2 * parameter(schedule, "TILE_ROWS")) return std::max(streams, cached);
  if (!packs_for(schedule, rows, product)) return cached;
  return std::clamp(parameter(schedule, "BLOCK_KIB") * 1024 / spacing, min_depth,
                    factor * max_fetch_depth);
}

int64_t register_tile_size(const Schedule& schedule) {
  return parameter(schedule, "TILE_ROWS") * parameter(schedule, "TILE_VECTORS");
}

// The widest vectors that the CPU has are the best for every product.
std::optional<double> packed_cost(const Schedule& schedule, const DeviceClaims& device,
                                  const Product& /*product*/) {
  const int64_t floats = parameter(schedule, "VECTOR_WIDTH") * real_bytes(schedule) / 4;
  return floats <= device.vector_width ? std::optional(-static_cast<double>(floats)) : std::nullopt;
}

}  // namespace

extern const KernelFamily packed_family{[](const Schedule&) { return 1U; }, register_tile_size,
                                        packed_cost};

int64_t panel_cols(const Schedule& schedule) {
  return parameter(schedule, "TILE_VECTORS") * parameter(schedule, "VECTOR_WIDTH");
}

Blocking block_plain_product(const Schedule& schedule, const DeviceClaims& device,
                             const Product& product) {
  const int64_t width = parameter(schedule, "VECTOR_WIDTH");
  const int64_t reals = block_reals(schedule);
  const bool is_one_band = product.rows <= band_rows(schedule);
  // Long rows of A stream best, but a few rows are cached, and then long rows of B matter more.
  // A single band keeps no block of B, and only its part of C must stay in the cache.
  const int64_t deepest =
      std::min({product.depth, 4 * product.rows, parameter(schedule, "BLOCK_DEPTH")});
  const int64_t depth =
      is_one_band ? std::max(4 * product.rows, depth_unit) : std::max(deepest, min_depth);
  Blocking block =
      divide_with_depth(schedule, device.compute_units, product,
                        {max_block_rows, std::max(reals / depth, panel_cols(schedule)),
                         product.rows == 1 ? long_side * width : width, pack_cost,
                         is_one_band ? fetch_depth_for(schedule, product.rows, product) : depth});
  block.cols = std::min(block.cols, round_up(product.cols, width));

  const bool keeps_b = block.rows > band_rows(schedule) || block.cols < panel_cols(schedule);
  block.band_rows = band_rows(schedule);
  block.packs = packs_for(schedule, block.rows, product);
  block.fetch_depth = fetch_depth_for(schedule, block.rows, product);
  block.depth = even_depth(block.part_depth,
                           keeps_b ? std::max(depth, reals / block.cols) : block.fetch_depth);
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
  Blocking block =
      divide(schedule, device.compute_units, product, {max_rows, max_cols, col_unit, stream_cost})
          .block;
  block.depth = depth;
  const int64_t threads = std::min<int64_t>(device.compute_units, block.groups);
  block.fetch_depth = product.depth * product.cols / threads > 2 * reals ? depth : 0;
  return block;
}

}  // namespace flopcheck
