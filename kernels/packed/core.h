// The packed family, for CPUs: groups of one thread, no barriers, each owning a block of the
// output.
//
// B is read as panels: PANEL columns wide, one row after another. A block of panels stays in the L2
// cache and meets A, which is never copied, a band of rows at a time. The first band also packs
// each panel and fetches the next while it multiplies, so its arithmetic hides the wait for memory.

// With INPUT_BF16, a real of A or B is a pair of bf16 that follow each other along the depth.
// Depths then count pairs, and nothing but MULTIPLY_ADD looks inside one.
#ifdef INPUT_BF16
#define DEPTH_OF(numbers) divide_up(numbers, 2)
INLINE vec MULTIPLY_ADD(vec a, vec b, vec sum) {
  __asm__("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}
#else
#define DEPTH_OF(numbers) (numbers)
#define MULTIPLY_ADD VEC_FMA
#endif

#define PANEL (TILE_VECTORS * VECTOR_WIDTH)
#define LINE (64 / REAL_BYTES)
#define PANEL_LINES ((PANEL + LINE - 1) / LINE)

// To keep the FMA units busy, a narrow tile has this many rows, and a single row this many vectors.
#define LONG_SIDE 8
// A tile of two or three rows has this many vectors.
#define FLAT_VECTORS 4

// With fewer rows, a tile would wait for its own sums.
#define LOW_ROWS 4

// A core cannot take in a panel as fast as one tile uses it, so a tile asks for half of the next.
#define FETCH_LINES ((PANEL_LINES + 1) / 2)
#define FETCHING_TILES (PANEL_LINES / FETCH_LINES)
// A tile this shallow ends before a hint for its part of C could pay.
#define SHALLOW_DEPTH 32

// With 16 registers, GCC needs a long unrolled loop to keep its pointers in them. LLVM spills in
// such a loop, unless its pointers are opaque and the loop is unrolled here, in runs. A plain loop
// is as fast while it has a core to itself, but a tenth slower beside a busy hyperthread.
#ifdef __clang__
#define STEPS 1
#define IN_RUNS HAS_OPAQUE
#else
#define STEPS DEPTH_UNROLL
#define IN_RUNS 0
#endif
#define RUN_STEPS 8

typedef struct {
  GLOBAL const real* data;
  ptrdiff_t step;
} Rows;

// c = a * b, or c += if `add`, for a tile or a band of them.
typedef struct {
  int rows, depth;
  Rows a, b;
  ptrdiff_t panel_step;  // From one panel of b to the next.
  GLOBAL real* c;
  ptrdiff_t c_step;
  int add;
  Rows fetch;         // Rows that will soon be needed. They are hinted at and never read.
  GLOBAL real* copy;  // Where a panel is packed.
} Product;

INLINE Product product_of(int rows, int depth, GLOBAL const real* a, int a_step, GLOBAL real* c,
                          int c_step, int add) {
  const Product product = {rows, depth, {a, a_step}, {a, 0}, 0, c, c_step, add, {a, 0}, c};
  return product;
}

// What a tile does besides multiplying.
#define PLAIN 0
#define FETCHES 1
#define PACKS 2

// One step along the depth. It moves on to the next row of B.
INLINE void take_step(const int height, const int width, const int duty, vec sum[][LONG_SIDE],
                      GLOBAL const real* a[], int k, Product* tile) {
  // The operands of the tile's shorter side stay in registers, while the others pass by.
  vec b[LONG_SIDE];
  if (height < width) {
    UNROLL for (int v = 0; v < width; ++v) {
      b[v] = VEC_LOAD(tile->b.data + v / TILE_VECTORS * tile->panel_step +
                      v % TILE_VECTORS * VECTOR_WIDTH);
      if (height > 1) IN_REGISTER(b[v]);
      UNROLL for (int r = 0; r < height; ++r) sum[r][v] =
          MULTIPLY_ADD(VEC_SPLAT(a[r][k]), b[v], sum[r][v]);
    }
  } else {
    UNROLL for (int v = 0; v < width; ++v) b[v] = VEC_LOAD(tile->b.data + v * VECTOR_WIDTH);
    if (duty == PACKS) {
      UNROLL for (int v = 0; v < width; ++v) VEC_STORE(tile->copy + v * VECTOR_WIDTH, b[v]);
      tile->copy += PANEL;
    }
    UNROLL for (int r = 0; r < height; ++r) {
      const vec factor = VEC_SPLAT(a[r][k]);
      UNROLL for (int v = 0; v < width; ++v) sum[r][v] = MULTIPLY_ADD(factor, b[v], sum[r][v]);
    }
  }
  tile->b.data += tile->b.step;
  if (duty == FETCHES) {
    UNROLL for (int line = 0; line < FETCH_LINES; ++line) {
      PREFETCH(tile->fetch.data + line * LINE);
    }
    tile->fetch.data += tile->fetch.step;
  }
}

INLINE void store_sums(const int height, const int width, vec sum[][LONG_SIDE], Product tile) {
  UNROLL for (int r = 0; r < height; ++r) {
    if (r == 0 || r < tile.rows) {
      if (tile.add) {
        UNROLL for (int v = 0; v < width; ++v) {
          sum[r][v] += VEC_LOAD(tile.c + v * VECTOR_WIDTH);
        }
      }
      UNROLL for (int v = 0; v < width; ++v) {
        VEC_STORE(tile.c + v * VECTOR_WIDTH, sum[r][v]);
      }
      tile.c += tile.c_step;
    }
  }
}

// The micro-kernel, for `height` rows by `width` vectors. Its first three arguments must be
// constants, so that the sums live in registers.
INLINE void multiply_tile(const int height, const int width, const int duty, Product tile) {
  vec sum[LONG_SIDE][LONG_SIDE];
  GLOBAL const real* a[LONG_SIDE];
  UNROLL for (int r = 0; r < height; ++r) {
    // Rows past the edge repeat the last one, and are not stored.
    a[r] = tile.a.data + lesser(r, tile.rows - 1) * tile.a.step;
    UNROLL for (int v = 0; v < width; ++v) {
      sum[r][v] = VEC_SPLAT(0);
    }
  }
  if (duty == PLAIN && height == TILE_ROWS && tile.depth > SHALLOW_DEPTH) {
    UNROLL for (int r = 0; r < height; ++r) {
      UNROLL for (int col = 0; col < width * VECTOR_WIDTH; col += LINE) {
        PREFETCH(tile.c + r * tile.c_step + col);
      }
    }
  }

  // Runs read A at fixed offsets. LLVM needs that, but spills in a run that packs. GCC needs it
  // only with one vector, where each FMA loads its own factor.
  if (IN_RUNS ? duty != PACKS : STEPS > 1 && width == 1) {
    UNROLL_BY(1) for (; tile.depth >= RUN_STEPS; tile.depth -= RUN_STEPS) {
      UNROLL for (int k = 0; k < RUN_STEPS; ++k) {
        take_step(height, width, duty, sum, a, k, &tile);
        OPAQUE(tile.b.data);
        if (duty == FETCHES) OPAQUE(tile.fetch.data);
      }
      UNROLL for (int r = 0; r < height; ++r) {
        a[r] += RUN_STEPS;
        OPAQUE(a[r]);
      }
    }
  }

  UNROLL_BY(STEPS) for (int k = 0; k < tile.depth; ++k) {
    take_step(height, width, duty, sum, a, k, &tile);
  }
  store_sums(height, width, sum, tile);
}

// Defines a function that multiplies `count` tiles at the top of a band, and leaves the rest. Each
// has the registers to itself: in a larger function, compilers keep a loop's pointers on the stack.
// A tile that may be given fewer rows than its height repeats the last one, and `count` is then 1.
#define TILE(name, height, width, duty, fewest_rows)     \
  APART void name(Product* band, int count) {            \
    Product tile = *band;                                \
    if ((fewest_rows) == (height)) tile.rows = (height); \
    band->rows -= count * (height);                      \
    UNROLL_BY(1) for (; count > 0; --count) {            \
      multiply_tile(height, width, duty, tile);          \
      tile.a.data += (height)*tile.a.step;               \
      tile.c += (height)*tile.c_step;                    \
    }                                                    \
    band->a.data = tile.a.data;                          \
    band->c = tile.c;                                    \
  }

TILE(take_packing, TILE_ROWS, TILE_VECTORS, PACKS, TILE_ROWS)
TILE(take_fetching, TILE_ROWS, TILE_VECTORS, FETCHES, TILE_ROWS)
TILE(take_whole, TILE_ROWS, TILE_VECTORS, PLAIN, TILE_ROWS)
TILE(take_lower, TILE_ROWS - 1, TILE_VECTORS, FETCHES, TILE_ROWS - 1)
TILE(take_low, LOW_ROWS, TILE_VECTORS, FETCHES, 1)
TILE(take_three_rows, 3, FLAT_VECTORS, PLAIN, 1)
TILE(take_two_rows, 2, FLAT_VECTORS, PLAIN, 2)
TILE(take_one_row, 1, LONG_SIDE, PLAIN, 1)

// Whether a tile of this height leaves no rows, or enough for another: 8 rows are 4 + 4, not 6 + 2.
INLINE int suits(int height, int rows) {
  return rows == height || rows >= height + LOW_ROWS;
}

// Takes the next tile of a panel, or with `repeats` all the whole ones that may follow each other.
INLINE void take_panel_tile(Product* band, int fetches, int repeats) {
  if (suits(TILE_ROWS, band->rows)) {
    if (fetches) {
      take_fetching(band, 1);
    } else {
      const int left_for_others = band->rows % TILE_ROWS == 0 ? 0 : LOW_ROWS;
      take_whole(band, repeats ? (band->rows - left_for_others) / TILE_ROWS : 1);
    }
  } else if (suits(TILE_ROWS - 1, band->rows)) {
    take_lower(band, 1);
  } else if (TILE_VECTORS == FLAT_VECTORS && band->rows < LOW_ROWS) {
    take_three_rows(band, 1);
  } else {
    take_low(band, 1);
  }
}

// Multiplies a band by one panel, from the top down. Once the panel is packed, the copy is used.
// The first tile is busy with its own loads, so the next ones fetch, if there are enough.
INLINE void multiply_panel(Product band, int duty) {
  const Rows fetch = band.fetch;
  int share = duty == PLAIN ? FETCHING_TILES : band.rows > FETCHING_TILES * TILE_ROWS ? -1 : 0;
  if (duty == PACKS) {
    take_packing(&band, 1);
    band.b.data = band.copy;
    band.b.step = PANEL;
    share = 0;
  }
  for (; band.rows > 0; ++share) {
    const int fetches = share >= 0 && share < FETCHING_TILES;
    band.fetch.data = fetches ? fetch.data + share * FETCH_LINES * LINE : band.a.data;
    band.fetch.step = fetches ? fetch.step : 0;
    take_panel_tile(&band, fetches, share >= 0);
  }
}

// Multiplies a band by `count` panels, whose packed copies lie `copy_step` apart. After these
// panels, those from `next` on will be needed.
INLINE void multiply_band(Product band, int count, int duty, int copy_step,
                          GLOBAL const real* next) {
  GLOBAL const real* panels = band.b.data;
  int p = 0;
  // So few rows are bound by memory, and the hardware fetches for them better than hints do.
  const int together = (band.rows == 1 ? LONG_SIDE : FLAT_VECTORS) / TILE_VECTORS;
  for (; band.rows < LOW_ROWS && p + together <= count; p += together) {
    Product tile = band;
    tile.b.data = panels + p * band.panel_step;
    if (band.rows == 1) take_one_row(&tile, 1);
    if (band.rows == 2) take_two_rows(&tile, 1);
    if (band.rows == 3) take_three_rows(&tile, 1);
    band.c += together * PANEL;
  }
  for (; p < count; ++p) {
    band.b.data = panels + p * band.panel_step;
    // Where a row of the next panel starts inside a cache line, that line is here already.
    band.fetch.data = (p + 1 < count ? band.b.data + band.panel_step : next) + LINE - 1;
    band.fetch.step = band.b.step;
    multiply_panel(band, duty);
    band.c += PANEL;
    band.copy += copy_step;
  }
}

// The part of a `rows` by `cols` output that this group owns.
typedef struct {
  int row, rows;
  int col, cols;
  int part;  // Which part of the depth the group sums.
} Block;

INLINE Block own_block(int rows, int cols, int block_rows, int block_cols) {
  const int blocks_down = divide_up(rows, block_rows);
  const int blocks_across = divide_up(cols, block_cols);
  Block block;
  block.part = GROUP_ID / blocks_down / blocks_across;
  block.row = GROUP_ID % blocks_down * block_rows;
  block.col = GROUP_ID / blocks_down % blocks_across * block_cols;
  block.rows = lesser(block_rows, rows - block.row);
  block.cols = lesser(block_cols, cols - block.col);
  return block;
}
