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

// The groups of a launch take each tile once for each part of the sum over k. Consecutive ones walk
// down bands of 8 tiles, so that those running together share their rows of A and columns of B in
// the L2 cache. A place holds the first row and column of the group's tile, and its part.
#define TOP 0
#define LEFT 1
#define PART 2
INLINE void find_place(INOUT int place[3], int m, int n) {
  const int down = divide_up(m, TILE_ROWS);
  const int across = divide_up(n, TILE_COLS);
  const int index = GROUP_ID % (down * across);
  const int band_top = index / (8 * across) * 8;
  const int band_height = lesser(8, down - band_top);
  const int in_band = index - band_top * across;
  place[TOP] = (band_top + in_band % band_height) * TILE_ROWS;
  place[LEFT] = in_band / band_height * TILE_COLS;
  place[PART] = GROUP_ID / (down * across);
}

// Where in the tile this thread's sum[r][c] belongs.
INLINE int thread_row(int r) {
  return TO_INT(LANE / 32 / WARPS_ACROSS * (4 * THREAD_ROWS) + LANE % 32 / 8 * 4) + r / 4 * 16 +
         r % 4;
}
INLINE int thread_col(int c) {
  return TO_INT(LANE / 32 % WARPS_ACROSS * (8 * THREAD_COLS) + LANE % 8 * 4) + c / 4 * 32 + c % 4;
}

// Where in the slab this thread's quad number `move` lies. A warp takes 8 floats from each of 16
// rows of A: whole 32-byte sectors of global memory, and 32 different banks once transposed.
INLINE bool moves_a(int move) {
  return A_QUADS % THREADS == 0 || THREAD_ID + move * THREADS < A_QUADS;
}
INLINE int a_row(int move) {
  return TO_INT((LANE / 2 + move * THREADS / 2 % TILE_ROWS) % TILE_ROWS);
}
INLINE int a_depth(int move) {
  return TO_INT(LANE / (2 * TILE_ROWS) * 8 + LANE % 2 * 4) + move * THREADS / (2 * TILE_ROWS) * 8;
}
INLINE int b_depth(int move) {
  return TO_INT(LANE / (TILE_COLS / 4)) + move * THREADS / (TILE_COLS / 4);
}
INLINE int b_col() {
  return TO_INT(LANE % (TILE_COLS / 4) * 4);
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

// A cursor holds where each quad of a thread's next share lies. Indices take fewer registers than
// pointers would. Rows and columns past the edge repeat the last ones, as their sums are not
// stored.
INLINE void set_cursor(INOUT int cursor[MOVES], int m, int n, int k, const int place[3],
                       int first) {
  UNROLL for (int move = 0; move < A_MOVES; ++move) {
    cursor[move] = lesser(place[TOP] + a_row(move), m - 1) * k + first + a_depth(move);
  }
  UNROLL for (int move = 0; move < B_MOVES; ++move) {
    cursor[A_MOVES + move] =
        (first + b_depth(move)) * n + lesser(place[LEFT] + b_col(), (n - 1) / 4 * 4);
  }
}

INLINE void advance_cursor(INOUT int cursor[MOVES], int n) {
  UNROLL for (int move = 0; move < MOVES; ++move) {
    cursor[move] += move < A_MOVES ? TILE_DEPTH : TILE_DEPTH * n;
  }
}

// Fetches this thread's share of the slab at the cursor. Only its first `depth` rows of B exist,
// and its first `cols` columns; the rest is zero.
INLINE void fetch_slab(INOUT Quad share[MOVES], INOUT int cursor[MOVES], Source a, Source b, int n,
                       int k, int cols, int depth) {
  if (depth >= TILE_DEPTH && k % 4 == 0) {
    UNROLL for (int move = 0; move < A_MOVES; ++move) {
      if (moves_a(move)) share[move] = QUAD_AT(a + cursor[move], 0);
    }
  } else {
    UNROLL for (int move = 0; move < A_MOVES; ++move) {
      if (moves_a(move)) share[move] = load_ragged(a, cursor[move], depth - a_depth(move));
    }
  }
  if (depth >= TILE_DEPTH && n % 4 == 0) {
    UNROLL for (int move = A_MOVES; move < MOVES; ++move) {
      share[move] = QUAD_AT(b + cursor[move], 0);
    }
  } else {
    UNROLL for (int move = 0; move < B_MOVES; ++move) {
      share[A_MOVES + move] =
          load_ragged(b, cursor[A_MOVES + move], b_depth(move) < depth ? cols - b_col() : 0);
    }
  }
  advance_cursor(cursor, n);
}

INLINE void stage_slab(Staged slab, const Quad share[MOVES]) {
  UNROLL for (int move = 0; move < A_MOVES; ++move) {
    if (moves_a(move)) {
      Staged to = slab + (a_depth(move) * A_STEP + a_row(move));
      STAGED_AT(to, 0) = share[move].x;
      STAGED_AT(to, A_STEP) = share[move].y;
      STAGED_AT(to, 2 * A_STEP) = share[move].z;
      STAGED_AT(to, 3 * A_STEP) = share[move].w;
    }
  }
  UNROLL for (int move = 0; move < B_MOVES; ++move) {
    STORE_STAGED(slab + (A_REALS + b_depth(move) * TILE_COLS + b_col()), share[A_MOVES + move]);
  }
}

// A thread's operands for one depth of a slab: a real of A for each row, then of B for each column.
#define OPERANDS (THREAD_ROWS + THREAD_COLS)

INLINE void read_operands(INOUT real operands[OPERANDS], Staged slab, int depth) {
  // Each place is a constant away from one of these two, which an instruction can add for free.
  const Staged rows = slab + thread_row(0);
  const Staged cols = slab + thread_col(0);
  UNROLL for (int at = 0; at < OPERANDS; at += 4) {
    const Quad fragment =
        at < THREAD_ROWS ? LOAD_STAGED(rows, depth * A_STEP + at * 4)
                         : LOAD_STAGED(cols, A_REALS + depth * TILE_COLS + (at - THREAD_ROWS) * 8);
    operands[at] = fragment.x;
    operands[at + 1] = fragment.y;
    operands[at + 2] = fragment.z;
    operands[at + 3] = fragment.w;
  }
}

INLINE void multiply(INOUT real sum[THREAD_ROWS][THREAD_COLS], const real operands[OPERANDS]) {
  UNROLL for (int r = 0; r < THREAD_ROWS; ++r) {
    UNROLL for (int c = 0; c < THREAD_COLS; ++c) {
      sum[r][c] += operands[r] * operands[THREAD_ROWS + c];
    }
  }
}

INLINE void multiply_slab(INOUT real sum[THREAD_ROWS][THREAD_COLS], Staged slab) {
  UNROLL for (int depth = 0; depth < TILE_DEPTH; ++depth) {
    real operands[OPERANDS];
    read_operands(operands, slab, depth);
    multiply(sum, operands);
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
INLINE int part_depth(int k, int parts) {
  return divide_up(divide_up(k, TILE_DEPTH), parts) * TILE_DEPTH;
}

// Adds this tile's part of a (m by k) * b (k by n) to the sums. Both matrices start on a quad.
INLINE void accumulate_tile(INOUT real sum[THREAD_ROWS][THREAD_COLS], Staged stage, Source a,
                            Source b, int m, int n, int k, int parts, const int place[3]) {
  const int span = part_depth(k, parts);
  const int begin = place[PART] * span;
  const int end = lesser(k, begin + span);
  Quad share[MOVES];
  int cursor[MOVES];
  set_cursor(cursor, m, n, k, place, begin);
  const int cols = n - place[LEFT];
  fetch_slab(share, cursor, a, b, n, k, cols, end - begin);
  // Two slabs take turns, so one barrier a step is enough: whoever stages a slab has passed the
  // barrier that every thread reached after its last read of that slab.
  int side = 0;
  for (int first = begin; first < end; first += TILE_DEPTH) {
    Staged slab = stage + side * SLAB_REALS;
    stage_slab(slab, share);
    BARRIER();
    const int rest = end - first - TILE_DEPTH;
    if (rest > 0) fetch_slab(share, cursor, a, b, n, k, cols, rest);
    multiply_slab(sum, slab);
    side = 1 - side;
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
INLINE void store_tile(real sum[THREAD_ROWS][THREAD_COLS], Target result, int m, int n,
                       const int place[3]) {
  UNROLL for (int r = 0; r < THREAD_ROWS; ++r) {
    UNROLL for (int c = 0; c < THREAD_COLS; c += 4) {
      const int row = place[TOP] + thread_row(r);
      const int col = place[LEFT] + thread_col(c);
      if (row < m && col < n) {
        Target to = result + ((place[PART] * m + row) * n + col);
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
