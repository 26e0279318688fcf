// The edge of a GEMM's block: the columns that fill no panel.

// Its tiles are as many vectors wide as it needs. One that is narrower than a panel is higher.
TILE(take_one_vector, LONG_SIDE, 1, PLAIN, 1)
#if TILE_VECTORS == 4
TILE(take_two_vectors, LONG_SIDE, 2, PLAIN, 1)
TILE(take_two_low_vectors, LOW_ROWS, 2, PLAIN, 1)
TILE(take_three_vectors, LONG_SIDE, 3, PLAIN, 1)
TILE(take_three_low_vectors, LOW_ROWS, 3, PLAIN, 1)
#endif

INLINE void take_edge_tile(Product* band, int vectors) {
  if (vectors == 1) take_one_vector(band, 1);
  if (vectors == TILE_VECTORS) take_panel_tile(band, 0, 0);
#if TILE_VECTORS == 4
  const int is_low = band->rows <= LOW_ROWS;
  if (vectors == 2 && !is_low) take_two_vectors(band, 1);
  if (vectors == 2 && is_low) take_two_low_vectors(band, 1);
  if (vectors == 3 && !is_low) take_three_vectors(band, 1);
  if (vectors == 3 && is_low) take_three_low_vectors(band, 1);
#endif
}

// Copies the edge into rows that are a whole number of vectors long. The lanes past `cols` get
// zeros or other elements of b, and their sums are dropped.
APART void pack_vectors(GLOBAL real* to, GLOBAL const real* b, ptrdiff_t b_step, int depth,
                        int cols) {
  const int vectors = divide_up(cols, VECTOR_WIDTH);
  // A vector may run on into the next rows, but not past the last one.
  const int whole = depth - divide_up(vectors * VECTOR_WIDTH - cols, (int)b_step);
  for (int k = 0; k < depth; ++k, b += b_step, to += vectors * VECTOR_WIDTH) {
    if (k < whole) {
      UNROLL for (int v = 0; v < TILE_VECTORS; ++v) {
        if (v < vectors) VEC_STORE(to + v * VECTOR_WIDTH, VEC_LOAD(b + v * VECTOR_WIDTH));
      }
    } else {
      VEC_STORE(to + (vectors - 1) * VECTOR_WIDTH, VEC_SPLAT(0));
      UNROLL_BY(1) for (int j = 0; j < cols; ++j) to[j] = b[j];
    }
  }
}

// Stores or adds `count` reals. What fills no vector goes in pieces that each take one move.
INLINE void store_some(GLOBAL real* to, GLOBAL const real* from, int count, int add) {
  UNROLL for (int v = 1; v < TILE_VECTORS; ++v) {
    if (count < v * VECTOR_WIDTH) continue;
    VEC_STORE(to, add ? VEC_LOAD(from) + VEC_LOAD(to) : VEC_LOAD(from));
    from += VECTOR_WIDTH;
    to += VECTOR_WIDTH;
  }
  UNROLL for (int halvings = 1; halvings < 5; ++halvings) {
    const int size = VECTOR_WIDTH >> halvings;
    if ((count & size) == 0) continue;
    real piece[VECTOR_WIDTH];
    UNROLL for (int j = 0; j < size; ++j) piece[j] = from[j];
    if (add) {
      UNROLL for (int j = 0; j < size; ++j) piece[j] += to[j];
    }
    UNROLL for (int j = 0; j < size; ++j) to[j] = piece[j];
    from += size;
    to += size;
  }
}

// Multiplies a band by the edge's vectors. A tile that ends inside a vector is computed in `spare`,
// and its columns are taken from there.
APART void multiply_vectors(Product band, int cols, GLOBAL real* spare) {
  const int vectors = divide_up(cols, VECTOR_WIDTH);
  if (cols % VECTOR_WIDTH == 0) {
    while (band.rows > 0) take_edge_tile(&band, vectors);
    return;
  }
  GLOBAL real* c = band.c;
  const ptrdiff_t c_step = band.c_step;
  const int add = band.add;
  band.c_step = PANEL;
  band.add = 0;
  for (int rows = band.rows; rows > 0;) {
    band.c = spare;
    take_edge_tile(&band, vectors);
    UNROLL_BY(1) for (GLOBAL const real* row = spare; row < band.c && rows > 0; row += PANEL) {
      store_some(c, row, cols, add);
      c += c_step;
      --rows;
    }
  }
}

// The last few columns would leave most of a vector's lanes idle. Their vectors can run along the
// depth instead, at the price of copying them one element at a time and adding up the lanes.
#define DOT_ROWS 4
#define DOT_COLS (TILE_VECTORS > 2 ? 5 : 3)

INLINE int dotted_cols(Block block, int depth) {
  const int cols = block.cols % VECTOR_WIDTH;
  // In FMAs, for one row and column: the products, a share of the copy, and the sum of the lanes.
  const int cost = depth / VECTOR_WIDTH * 9 / 8 + 3 * depth / block.rows + 12;
  return depth >= VECTOR_WIDTH && cols * cost < depth ? cols : 0;
}

// Each becomes a row of whole vectors. If the last is not full, its reals go to its far end.
APART void pack_columns(Rows from, GLOBAL real* to, int to_step, int depth, int cols) {
  const int whole = depth - depth % VECTOR_WIDTH;
  for (int col = 0; col < cols; ++col) {
    VEC_STORE(to + (col + 1) * to_step - VECTOR_WIDTH, VEC_SPLAT(0));
  }
  UNROLL_BY(1) for (int k = 0; k < depth; ++k, from.data += from.step) {
    GLOBAL real* place = to + (k < whole ? k : k + to_step - depth);
    UNROLL_BY(1) for (int col = 0; col < cols; ++col) place[col * to_step] = from.data[col];
  }
}

// The dot products of `height` rows with `width` columns, which tile.b holds as its rows.
INLINE void dot_tile(const int height, const int width, Product tile) {
  vec sum[LONG_SIDE][DOT_COLS];
  GLOBAL const real* a[LONG_SIDE];
  UNROLL for (int r = 0; r < height; ++r) {
    a[r] = tile.a.data + lesser(r, tile.rows - 1) * tile.a.step;
    UNROLL for (int j = 0; j < width; ++j) sum[r][j] = VEC_SPLAT(0);
  }
  UNROLL_BY(1) for (int k = 0; k < tile.depth; k += VECTOR_WIDTH) {
    // The last vector of a row may overlap the one before. The columns have zeros there.
    const ptrdiff_t at = lesser(k, tile.depth - VECTOR_WIDTH);
    vec column[DOT_COLS];
    UNROLL for (int j = 0; j < width; ++j) column[j] = VEC_LOAD(tile.b.data + j * tile.b.step + k);
    UNROLL for (int r = 0; r < height; ++r) {
      vec row = VEC_LOAD(a[r] + at);
      IN_REGISTER(row);
      UNROLL for (int j = 0; j < width; ++j) sum[r][j] = MULTIPLY_ADD(row, column[j], sum[r][j]);
    }
  }
  UNROLL for (int r = 0; r < height; ++r) {
    if (r == 0 || r < tile.rows) {
      UNROLL for (int j = 0; j < width; ++j) {
        tile.c[j] = VEC_TOTAL(sum[r][j]) + (tile.add ? tile.c[j] : 0);
      }
      tile.c += tile.c_step;
    }
  }
}

#define DOTS(name, height, width)        \
  APART void name(const Product* tile) { \
    dot_tile(height, width, *tile);      \
  }
DOTS(dot_one, LONG_SIDE, 1)
DOTS(dot_two, DOT_ROWS, 2)
DOTS(dot_three, DOT_ROWS, 3)
#if DOT_COLS == 5
DOTS(dot_four, DOT_ROWS, 4)
DOTS(dot_five, DOT_ROWS, 5)
#endif

// The columns are shared evenly among the fewest tiles.
INLINE void multiply_columns(Product band, int cols) {
  const int tiles = divide_up(cols, DOT_COLS);
  const int height = cols == 1 ? LONG_SIDE : DOT_ROWS;
  for (; band.rows > 0; band.rows -= height) {
    Product tile = band;
    for (int index = 0; index < tiles; ++index) {
      const int width = (cols + index) / tiles;
      if (width == 1) dot_one(&tile);
      if (width == 2) dot_two(&tile);
      if (width == 3) dot_three(&tile);
#if DOT_COLS == 5
      if (width == 4) dot_four(&tile);
      if (width == 5) dot_five(&tile);
#endif
      tile.b.data += width * band.b.step;
      tile.c += width;
    }
    band.a.data += height * band.a.step;
    band.c += height * band.c_step;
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
  if (cols > 0) multiply_vectors(band, cols, spare);
  if (dotted == 0) return;

  band.copy += band.depth * padded;
  const Rows columns = {b.data + cols, b.step};
  band.b.data = band.copy;
  band.b.step = divide_up(band.depth, VECTOR_WIDTH) * VECTOR_WIDTH;
  if (is_first) pack_columns(columns, band.copy, (int)band.b.step, band.depth, dotted);
  band.c += cols;
  multiply_columns(band, dotted);
}

// Row-major c (m by n) = a (m by k) * b (k by n). The sum over k comes in parts of `part_depth`,
// and each has a group for each block. The first part goes to c and the others to `partial`, from
// where gemm_add_parts adds them. `block_cols` is a whole number of vectors. Each group has
// LONG_SIDE rows of a panel in `scratch`, and then `block_depth` rows of `kept_cols`: room for its
// whole block of b or, if it has a single band, for one panel at a time. The first band reads
// `fetch_depth` rows of b at a time.
KERNEL(1)
void gemm_part_packed(int m, int n, int k, int part_depth, int block_rows, int block_cols,
                      int block_depth, int band_rows, int fetch_depth, int kept_cols, int packs,
                      GLOBAL const real* a, GLOBAL const real* b, GLOBAL real* c,
                      GLOBAL real* partial, GLOBAL real* scratch) {
  const Block block = own_block(m, n, block_rows, block_cols);
  GLOBAL real* spare = scratch + GROUP_ID * (LONG_SIDE * PANEL + block_depth * kept_cols);
  GLOBAL real* packed = spare + LONG_SIDE * PANEL;
  const int count = block.cols / PANEL;
  // The last block may have too few rows for a copy to pay.
  const int duty = packs && block.rows > UNPACKED_ROWS ? PACKS : FETCHES;
  const int begin = block.part * part_depth;
  const int end = lesser(k, begin + part_depth);
  if (block.part > 0) c = partial + (block.part - 1) * m * n;

  for (int first = begin; first < end; first += block_depth) {
    const int depth = lesser(block_depth, end - first);
    const int copy_step = block.rows > band_rows ? depth * PANEL : 0;
    GLOBAL const real* slab = b + first * n + block.col;
    // An edge that is read in place runs on into the rows below.
    const int packs_edge = duty == PACKS || (k - first - depth) * n < VECTOR_WIDTH;
    for (int row = 0, rows = 0; row < block.rows; row += rows) {
      const int top = block.row + row;
      // The last band takes in what would be too low a band of its own.
      rows = block.rows - row < band_rows + 2 * TILE_ROWS ? block.rows - row : band_rows;
      Product band = product_of(rows, depth, a + top * k + first, k, c + top * n + block.col, n,
                                first > begin);
      for (int done = 0; done < depth;) {
        Product part = band;
        part.depth = row == 0 ? lesser(fetch_depth, depth - done) : depth;
        part.add = first + done > begin;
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

// Adds the later parts to the `count` elements of c, always in the same order. Each group has
// `share` of them.
KERNEL(1)
void gemm_add_parts(int count, int share, int parts, GLOBAL const real* partial, GLOBAL real* c) {
  const int end = lesser(count, (GROUP_ID + 1) * share);
  for (int part = 1; part < parts; ++part, partial += count) {
    int at = GROUP_ID * share;
    UNROLL_BY(1) for (; at + VECTOR_WIDTH <= end; at += VECTOR_WIDTH) {
      VEC_STORE(c + at, VEC_LOAD(c + at) + VEC_LOAD(partial + at));
    }
    UNROLL_BY(1) for (; at < end; ++at) c[at] += partial[at];
  }
}
