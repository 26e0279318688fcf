// In most large products the slabs come in whole pairs, and each row starts on a quad. With
// QUAD_LOOP those get a loop of their own, which tests nothing. The LSTM cell does without: it sums
// two products, and pocl 3.1 crashes on two such choices between loops with barriers.
#ifdef QUAD_LOOP

// Where a thread's share of the next slab lies. Indices take fewer registers than pointers would.
typedef struct {
  int a[A_MOVES];
  int b[B_MOVES];
} Cursor;

INLINE Cursor cursor_at(int m, int n, int k, Tile tile, int first) {
  Cursor cursor;
  UNROLL for (int move = 0; move < A_MOVES; ++move) {
    cursor.a[move] = lesser(tile.row + a_row(move), m - 1) * k + first + a_depth(move);
  }
  UNROLL for (int move = 0; move < B_MOVES; ++move) {
    cursor.b[move] = (first + b_depth(move)) * n + lesser(tile.col + b_col(move), n - 4);
  }
  return cursor;
}

INLINE void fetch_quads(Share* share, Cursor* cursor, GLOBAL const real* a, GLOBAL const real* b,
                        int n) {
  UNROLL for (int move = 0; move < A_MOVES; ++move) {
    if (moves_a(move)) share->a[move] = *(GLOBAL const Quad*)(a + cursor->a[move]);
    cursor->a[move] += TILE_DEPTH;
  }
  UNROLL for (int move = 0; move < B_MOVES; ++move) {
    share->b[move] = *(GLOBAL const Quad*)(b + cursor->b[move]);
    cursor->b[move] += TILE_DEPTH * n;
  }
}

// Multiplies one slab, and stages the share as the next. Operands are read one depth ahead, so the
// last multiplications of this slab hide the wait for the first of the next.
INLINE void multiply_and_stage(real sum[THREAD_ROWS][THREAD_COLS], Operands* ahead,
                               LOCAL const real* slab, LOCAL real* next, const Share* share) {
  UNROLL for (int depth = 0; depth < TILE_DEPTH; ++depth) {
    const Operands now = *ahead;
    if (depth + 1 < TILE_DEPTH) {
      read_operands(ahead, slab, depth + 1);
    } else {
      stage_slab(next, share);
      BARRIER();
      read_operands(ahead, next, 0);
    }
    multiply(sum, &now);
  }
}

// Takes two slabs a step, so that their places are constants. The last step has only one slab to
// fetch, and stands outside the loop.
INLINE void accumulate_quads(real sum[THREAD_ROWS][THREAD_COLS], LOCAL real* slabs,
                             GLOBAL const real* a, GLOBAL const real* b, int m, int n, int k,
                             Tile tile, int begin, int end) {
  Cursor cursor = cursor_at(m, n, k, tile, begin);
  Share share;
  fetch_quads(&share, &cursor, a, b, n);
  stage_slab(slabs, &share);
  BARRIER();
  Operands ahead;
  read_operands(&ahead, slabs, 0);
  UNROLL_BY(1) for (int first = begin + 2 * TILE_DEPTH; first < end; first += 2 * TILE_DEPTH) {
    fetch_quads(&share, &cursor, a, b, n);
    multiply_and_stage(sum, &ahead, slabs, slabs + SLAB_REALS, &share);
    fetch_quads(&share, &cursor, a, b, n);
    multiply_and_stage(sum, &ahead, slabs + SLAB_REALS, slabs, &share);
  }
  fetch_quads(&share, &cursor, a, b, n);
  multiply_and_stage(sum, &ahead, slabs, slabs + SLAB_REALS, &share);
  multiply_slab(sum, slabs + SLAB_REALS);
  BARRIER();
}

#endif

// Row-major out (m by n) = a (m by k) * b (k by n), with one group for each tile and part. With
// several parts, `out` receives their partial sums and gemm_add_parts finishes the job.
KERNEL(THREADS)
void gemm_tiled(int m, int n, int k, int parts, GLOBAL const real* RESTRICT a,
                GLOBAL const real* RESTRICT b, GLOBAL real* RESTRICT out) {
  LOCAL_QUADS(stage, STAGE_QUADS);
  const Tile tile = own_tile(m, n, parts);
  real sum[THREAD_ROWS][THREAD_COLS];
  clear_sums(sum);
#ifdef QUAD_LOOP
  const int begin = tile.part * part_depth(k, tile);
  const int end = lesser(k, begin + part_depth(k, tile));
  if (k % 4 == 0 && n % 4 == 0 && begin < end && (end - begin) % (2 * TILE_DEPTH) == 0)
    accumulate_quads(sum, (LOCAL real*)stage, a, b, m, n, k, tile, begin, end);
  else
#endif
    accumulate_tile(sum, stage, a, b, m, n, k, tile);
  store_tile(sum, out, m, n, tile);
}

// One thread for each of the `count` elements of c.
KERNEL(THREADS)
void gemm_add_parts(int count, int parts, GLOBAL const real* RESTRICT partial,
                    GLOBAL real* RESTRICT c) {
  const int at = GROUP_ID * THREADS + THREAD_ID;
  if (at >= count) return;
  real sum = 0;
  for (int part = 0; part < parts; ++part) sum += partial[part * count + at];
  c[at] = sum;
}
