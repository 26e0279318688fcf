// The edge is the columns that fill no panel. It is multiplied this many columns at a time.
#define EDGE_TILE ((TILE_VECTORS > 2 ? 2 : 1) * VECTOR_WIDTH)

// Copies the edge into rows that are a whole number of vectors long. The lanes past `cols` get
// zeros or other elements of b, and their sums are dropped.
INLINE void pack_edge(GLOBAL real* to, GLOBAL const real* b, int b_step, int depth, int cols) {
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

// Multiplies a band by the packed edge, in tall and narrow tiles. One that ends inside a vector is
// computed in `spare`, and its columns are taken from there.
INLINE void multiply_edge(Product band, int cols, GLOBAL real* spare) {
  for (int row = 0; row < band.rows; row += LONG_SIDE) {
    for (int col = 0; col < cols; col += EDGE_TILE) {
      const int count = lesser(EDGE_TILE, cols - col);
      const int ragged = count % VECTOR_WIDTH != 0;
      GLOBAL real* c = band.c + row * band.c_step + col;
      Product tile = band;
      tile.rows = lesser(LONG_SIDE, band.rows - row);
      tile.a.data += row * band.a.step;
      tile.b.data += col;
      tile.c = ragged ? spare : c;
      tile.c_step = ragged ? EDGE_TILE : band.c_step;
      tile.add = band.add && !ragged;
      if (EDGE_TILE > VECTOR_WIDTH && count > VECTOR_WIDTH) {
        multiply_tile(LONG_SIDE, 2, PLAIN, tile);
      } else {
        multiply_tile(LONG_SIDE, 1, PLAIN, tile);
      }
      if (!ragged) continue;
      UNROLL_BY(1) for (int r = 0; r < tile.rows; ++r, c += band.c_step) {
        UNROLL_BY(1) for (int j = 0; j < count; ++j) {
          c[j] = spare[r * EDGE_TILE + j] + (band.add ? c[j] : 0);
        }
      }
    }
  }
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
  const int edge = block.cols % PANEL;
  // For a few rows, a copy of B would cost more than it saves.
  const int duty = block.rows > UNPACKED_ROWS ? PACKS : FETCHES;

  for (int first = 0; first < k; first += block_depth) {
    const int depth = lesser(block_depth, k - first);
    const int copy_step = block.rows > BAND_ROWS ? depth * PANEL : 0;
    GLOBAL const real* slab = b + first * n + block.col;
    for (int row = 0; row < block.rows; row += BAND_ROWS) {
      const int top = block.row + row;
      Product band = product_of(lesser(BAND_ROWS, block.rows - row), depth, a + top * k + first, k,
                                c + top * n + block.col, n, first > 0);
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
      if (edge == 0) continue;

      if (row == 0) pack_edge(packed + count * copy_step, slab + count * PANEL, n, depth, edge);
      band.b.data = packed + count * copy_step;
      band.b.step = divide_up(edge, VECTOR_WIDTH) * VECTOR_WIDTH;
      band.c += count * PANEL;
      multiply_edge(band, edge, spare);
    }
  }
}
