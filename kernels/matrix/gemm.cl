// In one move, the group's threads copy an octet each, which makes whole rows of a slab. A's rows
// come first. A small tile has fewer rows than one move takes.
#define MOVE_ROWS (THREADS / ROW_OCTETS)
#define A_MOVES ((TILE_ROWS + MOVE_ROWS - 1) / MOVE_ROWS)
#define MOVES (A_MOVES + (TILE_COLS + MOVE_ROWS - 1) / MOVE_ROWS)

// The row of A's or of B's part of the slab that this thread copies from.
INLINE int moved_row(int move) {
  return TO_INT(LANE / ROW_OCTETS) + (move < A_MOVES ? move : move - A_MOVES) * MOVE_ROWS;
}
INLINE bool takes_part(int move) {
  const int rows = move < A_MOVES ? TILE_ROWS : TILE_COLS;
  return rows % MOVE_ROWS == 0 || moved_row(move) < rows;
}
INLINE int moved_place(int move) {
  return (moved_row(move) + (move < A_MOVES ? 0 : TILE_ROWS)) * STEP + TO_INT(LANE % ROW_OCTETS);
}

// Rows past the edge of A repeat the last one, as their sums are not used.
INLINE int moved_octet(int move, int m, int k, int top, int left) {
  const int row = move < A_MOVES ? lesser(top + moved_row(move), m - 1) : left + moved_row(move);
  return row * (k / 8) + TO_INT(LANE % ROW_OCTETS);
}

#define FETCH_SLAB(slab, first)                                             \
  UNROLL for (int move = 0; move < MOVES; ++move) {                         \
    if (takes_part(move)) {                                                 \
      FETCH(held[move], (slab) + moved_place(move), move < A_MOVES ? a : b, \
            moved_octet(move, m, k, top, left) + (first));                  \
    }                                                                       \
  }
#define LAND_SLAB(slab)                                                 \
  UNROLL for (int move = 0; move < MOVES; ++move) {                     \
    if (takes_part(move)) LAND(held[move], (slab) + moved_place(move)); \
  }                                                                     \
  AWAIT_ALL();                                                          \
  BARRIER()

// c = a (m by k) times the transpose of b (n by k), with one group for each tile and each part of
// the depth. n, k and `part_depth` are whole tiles. For each part, c has n columns and whole tiles
// of rows.
KERNEL(THREADS)
void gemm_matrix(int m, int n, int k, int part_depth, Source RESTRICT a, Source RESTRICT b,
                 Target RESTRICT c) {
  USE_OCTETS;
  // Consecutive groups walk down bands of 8 tiles, and so share their operands in the L2 cache.
  const int down = divide_up(m, TILE_ROWS);
  const int across = n / TILE_COLS;
  const int part = GROUP_ID / (down * across);
  const int band_top = GROUP_ID % (down * across) / (8 * across) * 8;
  const int band_height = lesser(8, down - band_top);
  const int in_band = GROUP_ID - (part * down + band_top) * across;
  const int top = (band_top + in_band % band_height) * TILE_ROWS;
  const int left = in_band / band_height * TILE_COLS;
  const int begin = part * (part_depth / 8);
  const int end = lesser(k / 8, begin + part_depth / 8);

  FragSum sum[DOWN * ACROSS];
  UNROLL for (int f = 0; f < DOWN * ACROSS; ++f) CLEAR(sum[f]);
  Octet held[MOVES];
  FETCH_SLAB(0, begin);
  LAND_SLAB(0);
  // Two slabs take turns, so one barrier a step is enough.
  int slab = 0;
  UNROLL_BY(1) for (int first = begin; first < end; first += ROW_OCTETS) {
    // The last step fetches its own slab again, which saves a branch.
    FETCH_SLAB(SLAB - slab, lesser(first + ROW_OCTETS, end - ROW_OCTETS));
    UNROLL for (int octet = 0; octet < ROW_OCTETS; octet += FRAG_K / 8) {
      FragB weights[ACROSS];
      UNROLL for (int j = 0; j < ACROSS; ++j) LOAD_B(weights[j], slab + B_PLACE(j) + octet, STEP);
      UNROLL for (int r = 0; r < DOWN; ++r) {
        FragA rows;
        LOAD_A(rows, slab + A_PLACE(r) + octet, STEP);
        UNROLL for (int j = 0; j < ACROSS; ++j) MULTIPLY(sum[r * ACROSS + j], rows, weights[j]);
      }
    }
    slab = SLAB - slab;
    LAND_SLAB(slab);
  }
  STORE_TILE(c, (part * down * TILE_ROWS + top) * n + left, n, sum);
}

// Adds up gemm_matrix's parts, whose rows lie `step` apart, into the `count` elements of c.
KERNEL(THREADS)
void gemm_finish(int count, int n, int step, int part_size, int parts, Source RESTRICT partial,
                 Target RESTRICT c) {
  const int end = lesser(count, (GROUP_ID + 1) * SHARE);
  for (int at = GROUP_ID * SHARE + THREAD_ID; at < end; at += THREADS) {
    const int from = at / n * step + at % n;
    real sum = 0;
    for (int part = 0; part < parts; ++part) sum += AT(partial, part * part_size + from);
    AT(c, at) = sum;
  }
}
