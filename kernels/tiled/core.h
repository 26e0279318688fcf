// The tiled family, for GPUs: a group computes one tile of the output from slabs of A and B that it
// stages in local memory. While it multiplies one slab, it fetches the next into registers.
//
// A warp of 32 threads is laid out 4 down by 8 across, and each thread owns fragments of 4 by 4,
// 16 rows and 32 columns apart. A warp then reads 64 consecutive bytes of A and 128 of B at a time,
// which no two banks of local memory share. Nothing relies on a warp running in lockstep. The sizes
// in these comments are for floats.

#define THREADS (TILE_ROWS / THREAD_ROWS * (TILE_COLS / THREAD_COLS))
#define WARPS_ACROSS (TILE_COLS / (8 * THREAD_COLS))

// A's slab is stored transposed. Four floats of padding move rows k and k + 4 sixteen banks apart.
#define A_STEP (TILE_ROWS + 4)
#define A_REALS (TILE_DEPTH * A_STEP)
#define SLAB_REALS (A_REALS + TILE_DEPTH * TILE_COLS)
STAGE_OF(2 * SLAB_REALS);

// The quads in a slab, and how many of them one thread moves. Its share has A's and then B's.
#define A_QUADS (TILE_ROWS * TILE_DEPTH / 4)
#define B_QUADS (TILE_COLS * TILE_DEPTH / 4)
#define A_MOVES ((A_QUADS + THREADS - 1) / THREADS)
#define B_MOVES (B_QUADS / THREADS)
#define MOVES (A_MOVES + B_MOVES)

// The group's tile, and which part of the sum over k it computes.
STRUCT(Tile) {
  int row, col;
  int part, parts;
};

// Consecutive groups walk down bands of 8 tiles, so that those running together share their rows
// of A and columns of B in the L2 cache.
INLINE Tile own_tile(int m, int n, int parts) {
  const int down = divide_up(m, TILE_ROWS);
  const int across = divide_up(n, TILE_COLS);
  const int index = GROUP_ID % (down * across);
  const int band_top = index / (8 * across) * 8;
  const int band_height = lesser(8, down - band_top);
  const int in_band = index - band_top * across;
  Tile tile;
  tile.row = (band_top + in_band % band_height) * TILE_ROWS;
  tile.col = in_band / band_height * TILE_COLS;
  tile.part = GROUP_ID / (down * across);
  tile.parts = parts;
  return tile;
}

// Where in the tile this thread's sum[r][c] belongs.
INLINE int thread_row(int r) {
  return THREAD_ID / 32 / WARPS_ACROSS * (4 * THREAD_ROWS) + THREAD_ID % 32 / 8 * 4 + r / 4 * 16 +
         r % 4;
}
INLINE int thread_col(int c) {
  return THREAD_ID / 32 % WARPS_ACROSS * (8 * THREAD_COLS) + THREAD_ID % 8 * 4 + c / 4 * 32 + c % 4;
}

// Where in the slab this thread's quad number `move` lies. A warp takes 8 floats from each of 16
// rows of A: whole 32-byte sectors of global memory, and 32 different banks once transposed.
INLINE bool moves_a(int move) {
  return A_QUADS % THREADS == 0 || THREAD_ID + move * THREADS < A_QUADS;
}
INLINE int a_row(int move) {
  return (THREAD_ID + move * THREADS) / 2 % TILE_ROWS;
}
INLINE int a_depth(int move) {
  return (THREAD_ID + move * THREADS) / (2 * TILE_ROWS) * 8 + THREAD_ID % 2 * 4;
}
INLINE int b_depth(int move) {
  return (THREAD_ID + move * THREADS) / (TILE_COLS / 4);
}
INLINE int b_col(int move) {
  return (THREAD_ID + move * THREADS) % (TILE_COLS / 4) * 4;
}

// The first `count` reals from matrix[at], then zeros.
INLINE Quad load_ragged(Source matrix, int at, int count) {
  Quad value;
  value.x = count > 0 ? AT(matrix, at) : 0;
  value.y = count > 1 ? AT(matrix, at + 1) : 0;
  value.z = count > 2 ? AT(matrix, at + 2) : 0;
  value.w = count > 3 ? AT(matrix, at + 3) : 0;
  return value;
}

// Fetches this thread's share of the slab that starts at depth `first`. Rows and columns past the
// edge repeat the last ones, since their sums are never stored; depths from `end` on are zero.
INLINE void fetch_slab(INOUT Quad share[MOVES], Source a, Source b, int m, int n, int k, Tile tile,
                       int first, int end) {
  const bool whole = first + TILE_DEPTH <= end;
  UNROLL for (int move = 0; move < A_MOVES; ++move) {
    if (moves_a(move)) {
      const int depth = first + a_depth(move);
      const int at = lesser(tile.row + a_row(move), m - 1) * k + depth;
      if (whole && k % 4 == 0) {
        share[move] = QUAD_AT(a + at, 0);
      } else {
        share[move] = load_ragged(a, at, end - depth);
      }
    }
  }
  UNROLL for (int move = 0; move < B_MOVES; ++move) {
    const int depth = first + b_depth(move);
    const int col = tile.col + b_col(move);
    if (whole && n % 4 == 0) {
      share[A_MOVES + move] = QUAD_AT(b + (depth * n + lesser(col, n - 4)), 0);
    } else {
      share[A_MOVES + move] =
          load_ragged(b, lesser(depth, end - 1) * n + col, depth < end ? n - col : 0);
    }
  }
}

INLINE void stage_slab(Staged slab, const Quad share[MOVES]) {
  UNROLL for (int move = 0; move < A_MOVES; ++move) {
    if (moves_a(move)) {
      Staged to = slab + a_depth(move) * A_STEP + a_row(move);
      STAGED_AT(to, 0) = share[move].x;
      STAGED_AT(to, A_STEP) = share[move].y;
      STAGED_AT(to, 2 * A_STEP) = share[move].z;
      STAGED_AT(to, 3 * A_STEP) = share[move].w;
    }
  }
  UNROLL for (int move = 0; move < B_MOVES; ++move) {
    STORE_STAGED(slab + A_REALS + b_depth(move) * TILE_COLS + b_col(move), share[A_MOVES + move]);
  }
}

// A thread's operands for one depth of a slab.
STRUCT(Operands) {
  real a[THREAD_ROWS];
  real b[THREAD_COLS];
};

#define SPREAD(quad, to, at)                                                 \
  (to)[at] = (quad).x, (to)[(at) + 1] = (quad).y, (to)[(at) + 2] = (quad).z, \
  (to)[(at) + 3] = (quad).w

INLINE Operands read_operands(Staged slab, int depth) {
  Operands operands;
  UNROLL for (int r = 0; r < THREAD_ROWS; r += 4) {
    const Quad fragment = LOAD_STAGED(slab + depth * A_STEP + thread_row(r));
    SPREAD(fragment, operands.a, r);
  }
  UNROLL for (int c = 0; c < THREAD_COLS; c += 4) {
    const Quad fragment = LOAD_STAGED(slab + A_REALS + depth * TILE_COLS + thread_col(c));
    SPREAD(fragment, operands.b, c);
  }
  return operands;
}

INLINE void multiply(INOUT real sum[THREAD_ROWS][THREAD_COLS], Operands operands) {
  UNROLL for (int r = 0; r < THREAD_ROWS; ++r) {
    UNROLL for (int c = 0; c < THREAD_COLS; ++c) {
      sum[r][c] += operands.a[r] * operands.b[c];
    }
  }
}

INLINE void multiply_slab(INOUT real sum[THREAD_ROWS][THREAD_COLS], Staged slab) {
  UNROLL for (int depth = 0; depth < TILE_DEPTH; ++depth) {
    multiply(sum, read_operands(slab, depth));
  }
}

INLINE void clear_sums(INOUT real sum[THREAD_ROWS][THREAD_COLS]) {
  UNROLL for (int r = 0; r < THREAD_ROWS; ++r) {
    UNROLL for (int c = 0; c < THREAD_COLS; ++c) {
      sum[r][c] = 0;
    }
  }
}

// The last part may be shallower, or empty.
INLINE int part_depth(int k, Tile tile) {
  return divide_up(divide_up(k, TILE_DEPTH), tile.parts) * TILE_DEPTH;
}

// Adds this tile's part of a (m by k) * b (k by n) to the sums. Both matrices start on a quad.
INLINE void accumulate_tile(INOUT real sum[THREAD_ROWS][THREAD_COLS], Staged stage, Source a,
                            Source b, int m, int n, int k, Tile tile) {
  const int span = part_depth(k, tile);
  const int begin = tile.part * span;
  const int end = lesser(k, begin + span);
  Quad share[MOVES];
  fetch_slab(share, a, b, m, n, k, tile, begin, end);
  // Two slabs take turns, so one barrier a step is enough: whoever stages a slab has passed the
  // barrier that every thread reached after its last read of that slab.
  int side = 0;
  for (int first = begin; first < end; first += TILE_DEPTH) {
    Staged slab = stage + side;
    stage_slab(slab, share);
    BARRIER();
    if (first + TILE_DEPTH < end) fetch_slab(share, a, b, m, n, k, tile, first + TILE_DEPTH, end);
    multiply_slab(sum, slab);
    side = SLAB_REALS - side;
  }
  BARRIER();
}

INLINE Quad fragment_row(const real sums[THREAD_COLS], int c) {
  Quad value;
  value.x = sums[c];
  value.y = sums[c + 1];
  value.z = sums[c + 2];
  value.w = sums[c + 3];
  return value;
}

// Stores the sums in `result`, which holds one m by n matrix for each part.
INLINE void store_tile(real sum[THREAD_ROWS][THREAD_COLS], Target result, int m, int n, Tile tile) {
  UNROLL for (int r = 0; r < THREAD_ROWS; ++r) {
    UNROLL for (int c = 0; c < THREAD_COLS; c += 4) {
      const int row = tile.row + thread_row(r);
      const int col = tile.col + thread_col(c);
      if (row < m && col < n) {
        Target to = result + ((tile.part * m + row) * n + col);
        if (n % 4 == 0) {
          QUAD_AT(to, 0) = fragment_row(sum[r], c);
        } else {
          UNROLL for (int j = 0; j < 4; ++j) {
            if (col + j < n) AT(to, j) = sum[r][c + j];
          }
        }
      }
    }
  }
}
