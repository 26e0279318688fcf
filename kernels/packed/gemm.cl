// The edge of a GEMM's block: the columns that fill no panel.

// Its tiles are one vector wide and LONG_SIDE high, or two vectors wide and this high.
#define EDGE_ROWS (TILE_VECTORS > 2 ? LONG_SIDE : TILE_ROWS)
#define EDGE_COLS (2 * VECTOR_WIDTH)

// Copies the edge into rows that are a whole number of vectors long. The lanes past `cols` get
// zeros or other elements of b, and their sums are dropped.
INLINE void pack_vectors(GLOBAL real* to, GLOBAL const real* b, ptrdiff_t b_step, int depth,
                         int cols) {
  for (int k = 0; k < depth; ++k, b += b_step) {
    UNROLL_BY(1) for (int col = 0; col < cols; col += VECTOR_WIDTH, to += VECTOR_WIDTH) {
      // A vector may run on into the next rows, but not past the last one.
      if (col + VECTOR_WIDTH <= (depth - 1 - k) * b_step + cols) {
        VEC_STORE(to, VEC_LOAD(b + col));
      } else {
        VEC_STORE(to, VEC_SPLAT(0));
        UNROLL_BY(1) for (int j = col; j < cols; ++j) {
          to[j - col] = b[j];
        }
      }
    }
  }
}

// Multiplies a band by the edge's vectors. A tile that ends inside a vector is computed in `spare`,
// and its columns are taken from there.
INLINE void multiply_vectors(Product band, int cols, GLOBAL real* spare) {
  for (int col = 0; col < cols; col += EDGE_COLS) {
    const int count = lesser(EDGE_COLS, cols - col);
    const int ragged = count % VECTOR_WIDTH != 0;
    Product tile = band;
    tile.b.data += col;
    tile.c_step = ragged ? EDGE_COLS : band.c_step;
    tile.add = band.add && !ragged;
    for (int row = 0; row < band.rows; row += tile.rows) {
      GLOBAL real* c = band.c + row * band.c_step + col;
      tile.rows = lesser(count > VECTOR_WIDTH ? EDGE_ROWS : LONG_SIDE, band.rows - row);
      tile.a.data = band.a.data + row * band.a.step;
      tile.c = ragged ? spare : c;
      if (count <= VECTOR_WIDTH) {
        multiply_tile(LONG_SIDE, 1, PLAIN, tile);
      } else if (tile.rows <= LOW_ROWS) {
        multiply_tile(LOW_ROWS, 2, PLAIN, tile);
      } else {
        multiply_tile(EDGE_ROWS, 2, PLAIN, tile);
      }
      if (!ragged) continue;
      UNROLL_BY(1) for (int r = 0; r < tile.rows; ++r, c += band.c_step) {
        UNROLL_BY(1) for (int j = 0; j < count; ++j) {
          c[j] = spare[r * EDGE_COLS + j] + (band.add ? c[j] : 0);
        }
      }
    }
  }
}

// The last few columns would leave most of a vector's lanes idle. Their vectors can run along the
// depth instead, at the price of copying them one element at a time and adding up the lanes.
INLINE int dotted_cols(Block block, int depth) {
  const int cols = block.cols % VECTOR_WIDTH;
  const int cost = depth / VECTOR_WIDTH + 2 * depth / block.rows + 2 * VECTOR_WIDTH;
  return cols * cost < depth ? cols : 0;
}

INLINE void pack_columns(GLOBAL real* to, GLOBAL const real* b, ptrdiff_t b_step, int depth,
                         int cols) {
  for (int col = 0; col < cols; ++col, to += depth) {
    UNROLL_BY(1) for (int k = 0; k < depth; ++k) {
      to[k] = b[k * b_step + col];
    }
  }
}

// The dot products of `height` rows with `width` columns, which tile.b holds as its rows.
INLINE void dot_tile(const int height, const int width, Product tile) {
  vec sum[LONG_SIDE][2];
  GLOBAL const real* a[LONG_SIDE];
  UNROLL for (int r = 0; r < height; ++r) {
    a[r] = tile.a.data + lesser(r, tile.rows - 1) * tile.a.step;
    sum[r][0] = sum[r][1] = VEC_SPLAT(0);
  }
  const int whole = tile.depth - tile.depth % VECTOR_WIDTH;
  UNROLL_BY(1) for (ptrdiff_t k = 0; k < whole; k += VECTOR_WIDTH) {
    UNROLL for (int r = 0; r < height; ++r) {
      UNROLL for (int j = 0; j < width; ++j) {
        sum[r][j] =
            VEC_FMA(VEC_LOAD(a[r] + k), VEC_LOAD(tile.b.data + j * tile.b.step + k), sum[r][j]);
      }
    }
  }
  real lanes[LONG_SIDE][2][VECTOR_WIDTH];
  UNROLL for (int r = 0; r < height; ++r) {
    UNROLL for (int j = 0; j < width; ++j) {
      VEC_STORE(lanes[r][j], sum[r][j]);
    }
  }
  UNROLL_BY(1) for (int r = 0; r < lesser(height, tile.rows); ++r) {
    UNROLL for (int j = 0; j < width; ++j) {
      real total = tile.add ? tile.c[r * tile.c_step + j] : 0;
      UNROLL for (int lane = 0; lane < VECTOR_WIDTH; ++lane) {
        total += lanes[r][j][lane];
      }
      UNROLL_BY(1) for (int k = whole; k < tile.depth; ++k) {
        total += tile.a.data[r * tile.a.step + k] * tile.b.data[j * tile.b.step + k];
      }
      tile.c[r * tile.c_step + j] = total;
    }
  }
}

INLINE void multiply_columns(Product band, int cols) {
  for (; band.rows > 0; band.rows -= TILE_ROWS) {
    Product tile = band;
    for (int col = 0; col < cols; col += 2, tile.b.data += 2 * band.b.step, tile.c += 2) {
      if (col + 1 < cols) {
        dot_tile(TILE_ROWS, 2, tile);
      } else {
        dot_tile(TILE_ROWS, 1, tile);
      }
    }
    band.a.data += TILE_ROWS * band.a.step;
    band.c += TILE_ROWS * band.c_step;
  }
}

// Multiplies a band by the edge, which starts at band.b. The first band copies to band.copy what
// all the bands then read: the dotted columns, and the others too if `packs`.
INLINE void multiply_edge(Product band, Block block, int is_first, int packs, GLOBAL real* spare) {
  const Rows b = band.b;
  const int dotted = dotted_cols(block, band.depth);
  const int cols = block.cols % PANEL - dotted;
  const int padded = divide_up(cols, VECTOR_WIDTH) * VECTOR_WIDTH;
  if (packs && cols > 0) {
    if (is_first) pack_vectors(band.copy, b.data, b.step, band.depth, cols);
    band.b.data = band.copy;
    band.b.step = padded;
  }
  multiply_vectors(band, cols, spare);
  if (dotted == 0) return;

  band.copy += band.depth * padded;
  if (is_first) pack_columns(band.copy, b.data + cols, b.step, band.depth, dotted);
  band.b.data = band.copy;
  band.b.step = band.depth;
  band.c += cols;
  multiply_columns(band, dotted);
}

// Row-major c (m by n) = a (m by k) * b (k by n). `block_cols` is a whole number of vectors. Each
// group has LONG_SIDE rows of a panel in `scratch`, and then `block_depth` rows of `kept_cols`:
// room for its whole block of b or, if it has a single band, for one panel at a time. The first
// band reads `fetch_depth` rows of b at a time.
KERNEL(1)
void gemm_packed(int m, int n, int k, int block_rows, int block_cols, int block_depth,
                 int fetch_depth, int kept_cols, GLOBAL const real* a, GLOBAL const real* b,
                 GLOBAL real* c, GLOBAL real* scratch) {
  const Block block = own_block(m, n, block_rows, block_cols);
  GLOBAL real* spare = scratch + GROUP_ID * (LONG_SIDE * PANEL + block_depth * kept_cols);
  GLOBAL real* packed = spare + LONG_SIDE * PANEL;
  const int count = block.cols / PANEL;
  // A copy of B costs more than it saves for a few rows, or for one band if B's rows are short.
  const int duty = block.rows > (n > 2 * LINE ? UNPACKED_ROWS : BAND_ROWS) ? PACKS : FETCHES;

  for (int first = 0; first < k; first += block_depth) {
    const int depth = lesser(block_depth, k - first);
    const int copy_step = block.rows > BAND_ROWS ? depth * PANEL : 0;
    GLOBAL const real* slab = b + first * n + block.col;
    // An edge that is read in place runs on into the rows below.
    const int packs_edge = duty == PACKS || (k - first - depth) * n < VECTOR_WIDTH;
    for (int row = 0, rows = 0; row < block.rows; row += rows) {
      const int top = block.row + row;
      // The last band takes in what would be too low a band of its own.
      rows = block.rows - row < BAND_ROWS + 2 * TILE_ROWS ? block.rows - row : BAND_ROWS;
      Product band =
          product_of(rows, depth, a + top * k + first, k, c + top * n + block.col, n, first > 0);
      for (int done = 0; done < depth;) {
        Product part = band;
        part.depth = row == 0 ? lesser(fetch_depth, depth - done) : depth;
        part.add = first + done > 0;
        part.a.data += done;
        part.b.data = row == 0 ? slab + done * n : packed;
        part.b.step = row == 0 ? n : PANEL;
        part.panel_step = row == 0 ? PANEL : copy_step;
        part.copy = packed + done * PANEL;
        done += part.depth;
        multiply_band(part, count, row == 0 ? duty : PLAIN, copy_step, slab + done * n);
      }
      band.b.data = slab + count * PANEL;
      band.b.step = n;
      band.c += count * PANEL;
      band.copy = packed + count * copy_step;
      multiply_edge(band, block, row == 0, packs_edge, spare);
    }
  }
}
