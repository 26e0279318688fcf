// The packed family, for CPUs: groups of one thread, no barriers, each owning a block of the
// output.
//
// B is read as panels: PANEL columns wide, one row after another. A block of panels stays in the L2
// cache and meets A, which is never copied, a band of rows at a time. The first band also packs
// each panel and fetches the next while it multiplies, so its arithmetic hides the wait for memory.

#define PANEL (TILE_VECTORS * VECTOR_WIDTH)
#define LINE (64 / REAL_BYTES)
#define PANEL_LINES ((PANEL + LINE - 1) / LINE)

// To keep the FMA units busy, a narrow tile has this many rows, and a single row this many vectors.
#define LONG_SIDE 8
#define ROW_PANELS (LONG_SIDE / TILE_VECTORS)
// A whole number of tiles of either height.
#define BAND_ROWS (LONG_SIDE * TILE_ROWS)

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
#if defined(__clang__) && DEPTH_UNROLL > 4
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
  vec b[LONG_SIDE];
  UNROLL for (int v = 0; v < width; ++v) {
    b[v] = VEC_LOAD(tile->b.data + v / TILE_VECTORS * tile->panel_step +
                    v % TILE_VECTORS * VECTOR_WIDTH);
  }
  tile->b.data += tile->b.step;
  UNROLL for (int r = 0; r < height; ++r) {
    const vec factor = VEC_SPLAT(a[r][k]);
    UNROLL for (int v = 0; v < width; ++v) {
      sum[r][v] = VEC_FMA(factor, b[v], sum[r][v]);
    }
  }
  if (duty == FETCHES) {
    UNROLL for (int line = 0; line < FETCH_LINES; ++line) {
      PREFETCH(tile->fetch.data + line * LINE);
    }
    tile->fetch.data += tile->fetch.step;
  }
  if (duty == PACKS) {
    UNROLL for (int v = 0; v < width; ++v) {
      VEC_STORE(tile->copy + v * VECTOR_WIDTH, b[v]);
    }
    tile->copy += PANEL;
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

// Multiplies the top of a band, and leaves the rest.
INLINE void take_tile(const int height, const int duty, Product* band) {
  multiply_tile(height, TILE_VECTORS, duty, *band);
  band->rows -= height;
  band->a.data += height * band->a.step;
  band->c += height * band->c_step;
}

// Whether a tile of this height leaves no rows, or enough for another: 8 rows are 4 + 4, not 6 + 2.
INLINE int suits(int height, int rows) {
  return rows == height || rows >= height + LOW_ROWS;
}

// Multiplies a band by one panel, from the top down. Once the panel is packed, the copy is used.
// The first tile is busy with its own loads, so the next ones fetch, if there are enough.
INLINE void multiply_panel(Product band, int duty) {
  const Rows fetch = band.fetch;
  int share = duty == PLAIN ? FETCHING_TILES : band.rows > FETCHING_TILES * TILE_ROWS ? -1 : 0;
  if (duty == PACKS) {
    take_tile(TILE_ROWS, PACKS, &band);
    band.b.data = band.copy;
    band.b.step = PANEL;
    share = 0;
  }
  for (; band.rows > 0; ++share) {
    const int fetches = share >= 0 && share < FETCHING_TILES;
    band.fetch.data = fetches ? fetch.data + share * FETCH_LINES * LINE : band.a.data;
    band.fetch.step = fetches ? fetch.step : 0;
    if (!suits(TILE_ROWS, band.rows)) {
      if (suits(TILE_ROWS - 1, band.rows)) {
        take_tile(TILE_ROWS - 1, FETCHES, &band);
      } else {
        take_tile(LOW_ROWS, FETCHES, &band);
      }
    } else if (fetches) {
      take_tile(TILE_ROWS, FETCHES, &band);
    } else {
      do {
        take_tile(TILE_ROWS, PLAIN, &band);
      } while (share >= 0 && suits(TILE_ROWS, band.rows));
    }
  }
}

// Multiplies a band by `count` panels, whose packed copies lie `copy_step` apart. After these
// panels, those from `next` on will be needed.
INLINE void multiply_band(Product band, int count, int duty, int copy_step,
                          GLOBAL const real* next) {
  GLOBAL const real* panels = band.b.data;
  int p = 0;
  // A single row is bound by memory, and the hardware fetches for it better than hints do.
  for (; band.rows == 1 && p + ROW_PANELS <= count; p += ROW_PANELS) {
    band.b.data = panels + p * band.panel_step;
    multiply_tile(1, ROW_PANELS * TILE_VECTORS, PLAIN, band);
    band.c += ROW_PANELS * PANEL;
  }
  // So are two rows, where a panel is too narrow for them.
  for (; TILE_VECTORS == 2 && band.rows == 2 && p + 2 <= count; p += 2) {
    band.b.data = panels + p * band.panel_step;
    multiply_tile(2, 2 * TILE_VECTORS, PLAIN, band);
    band.c += 2 * PANEL;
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
} Block;

INLINE Block own_block(int rows, int cols, int block_rows, int block_cols) {
  const int blocks_down = divide_up(rows, block_rows);
  Block block;
  block.row = GROUP_ID % blocks_down * block_rows;
  block.col = GROUP_ID / blocks_down * block_cols;
  block.rows = lesser(block_rows, rows - block.row);
  block.cols = lesser(block_cols, cols - block.col);
  return block;
}
