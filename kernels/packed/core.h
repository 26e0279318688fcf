// The packed family, for CPUs: groups of one thread, no barriers, each owning a block of the
// output.
//
// B is read as panels: PANEL columns wide, one row after another. A block of panels stays in the L2
// cache while strips of A, a few rows each, pass through L1 and meet every panel in turn.

#define PANEL (TILE_VECTORS * VECTOR_WIDTH)

// Where a block of B lies: element (k, j) is data[j / PANEL * panel_step + k * row_step + j %
// PANEL]. Every panel must be readable to its full width.
typedef struct {
  GLOBAL const float* data;
  int panel_step;
  int row_step;
} Panels;

// The micro-kernel: c = strip * panel, or c += if `add`. `rows` must be a constant, so that the
// sums live in registers. Only the first `cols` columns of c are touched.
INLINE void multiply_tile(const int rows, int cols, int depth, const float* strip,
                          GLOBAL const float* panel, int row_step, GLOBAL float* c, int c_step,
                          int add) {
  vec sum[TILE_ROWS][TILE_VECTORS];
  UNROLL for (int r = 0; r < TILE_ROWS; ++r) {
    UNROLL for (int v = 0; v < TILE_VECTORS; ++v) {
      sum[r][v] = VEC_SPLAT(0.0F);
      if (r < rows && v * VECTOR_WIDTH % 16 == 0 && v * VECTOR_WIDTH < cols)
        PREFETCH(c + r * c_step + v * VECTOR_WIDTH);
    }
  }

  UNROLL_BY(4) for (int k = 0; k < depth; ++k) {
    vec b[TILE_VECTORS];
    UNROLL for (int v = 0; v < TILE_VECTORS; ++v) {
      b[v] = VEC_LOAD(panel + v * VECTOR_WIDTH);
    }
    UNROLL for (int r = 0; r < TILE_ROWS; ++r) {
      if (r < rows) {
        const vec a = VEC_SPLAT(strip[r * BLOCK_DEPTH]);
        UNROLL for (int v = 0; v < TILE_VECTORS; ++v) {
          sum[r][v] = VEC_FMA(a, b[v], sum[r][v]);
        }
      }
    }
    panel += row_step;
    strip += 1;
  }

  if (cols >= PANEL) {
    UNROLL for (int r = 0; r < TILE_ROWS; ++r) {
      UNROLL for (int v = 0; v < TILE_VECTORS; ++v) {
        if (r < rows) {
          GLOBAL float* to = c + r * c_step + v * VECTOR_WIDTH;
          VEC_STORE(to, add ? sum[r][v] + VEC_LOAD(to) : sum[r][v]);
        }
      }
    }
    return;
  }
  float edge[TILE_ROWS * PANEL];
  UNROLL for (int r = 0; r < TILE_ROWS; ++r) {
    UNROLL for (int v = 0; v < TILE_VECTORS; ++v) {
      if (r < rows) VEC_STORE(edge + r * PANEL + v * VECTOR_WIDTH, sum[r][v]);
    }
  }
  UNROLL_BY(1) for (int r = 0; r < rows; ++r) {
    UNROLL_BY(1) for (int j = 0; j < cols; ++j) {
      c[r * c_step + j] = edge[r * PANEL + j] + (add ? c[r * c_step + j] : 0.0F);
    }
  }
}

// Copying gives the rows a fixed distance. In place, rows whose distance is a power of two would
// compete for one set of the L1 cache.
INLINE void copy_strip(float* strip, GLOBAL const float* a, int a_step, int rows, int depth) {
  for (int r = 0; r < rows; ++r) {
    int k = 0;
    for (; k + VECTOR_WIDTH <= depth; k += VECTOR_WIDTH) {
      VEC_STORE(strip + r * BLOCK_DEPTH + k, VEC_LOAD(a + r * a_step + k));
    }
    UNROLL_BY(1) for (; k < depth; ++k) {
      strip[r * BLOCK_DEPTH + k] = a[r * a_step + k];
    }
  }
}

// The tallest micro-kernel that fits the rows that are left.
INLINE int strip_height(int rows_left) {
  if (rows_left >= TILE_ROWS) return TILE_ROWS;
  if (rows_left >= 4) return 4;
  return rows_left >= 2 ? 2 : 1;
}

// c = a * b, or c += if `add`, for `rows` by `cols` of c and a `depth` of at most BLOCK_DEPTH.
INLINE void multiply_block(int rows, int cols, int depth, GLOBAL const float* a, int a_step,
                           Panels b, GLOBAL float* c, int c_step, int add) {
  float strip[TILE_ROWS * BLOCK_DEPTH] __attribute__((aligned(64)));
  for (int row = 0; row < rows;) {
    const int height = strip_height(rows - row);
    copy_strip(strip, a + row * a_step, a_step, height, depth);
    for (int col = 0; col < cols; col += PANEL) {
      GLOBAL const float* panel = b.data + col / PANEL * b.panel_step;
      GLOBAL float* tile = c + row * c_step + col;
      // The next strip is fetched a little with each tile, so its copy does not wait for memory.
      if (row + 2 * TILE_ROWS <= rows && col / PANEL * 16 < depth) {
        UNROLL for (int r = TILE_ROWS; r < 2 * TILE_ROWS; ++r) {
          PREFETCH(a + (row + r) * a_step + col / PANEL * 16);
        }
      }
      if (height == TILE_ROWS) {
        multiply_tile(TILE_ROWS, cols - col, depth, strip, panel, b.row_step, tile, c_step, add);
      } else if (height == 4) {
        multiply_tile(4, cols - col, depth, strip, panel, b.row_step, tile, c_step, add);
      } else if (height == 2) {
        multiply_tile(2, cols - col, depth, strip, panel, b.row_step, tile, c_step, add);
      } else {
        multiply_tile(1, cols - col, depth, strip, panel, b.row_step, tile, c_step, add);
      }
    }
    row += height;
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
