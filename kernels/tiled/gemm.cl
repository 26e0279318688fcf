// In most large products the slabs come in whole pairs, and each row starts on a quad. With
// QUAD_LOOP those get a loop of their own, which tests nothing. The LSTM cell does without: it sums
// two products, and pocl 3.1 crashes on two such choices between loops with barriers.
#ifdef QUAD_LOOP

// A cursor holds where each quad of a thread's next share lies. Indices take fewer registers than
// pointers would.
INLINE void set_cursor(INOUT int cursor[MOVES], int m, int n, int k, Tile tile, int first) {
  UNROLL for (int move = 0; move < A_MOVES; ++move) {
    cursor[move] = lesser(tile.row + a_row(move), m - 1) * k + first + a_depth(move);
  }
  UNROLL for (int move = 0; move < B_MOVES; ++move) {
    cursor[A_MOVES + move] = (first + b_depth(move)) * n + lesser(tile.col + b_col(move), n - 4);
  }
}

INLINE void fetch_quads(INOUT Quad share[MOVES], INOUT int cursor[MOVES], Source a, Source b,
                        int n) {
  UNROLL for (int move = 0; move < A_MOVES; ++move) {
    if (moves_a(move)) share[move] = QUAD_AT(a + cursor[move], 0);
    cursor[move] += TILE_DEPTH;
  }
  UNROLL for (int move = A_MOVES; move < MOVES; ++move) {
    share[move] = QUAD_AT(b + cursor[move], 0);
    cursor[move] += TILE_DEPTH * n;
  }
}

// Multiplies one slab, and stages the share as the next. Operands are read one depth ahead, so the
// last multiplications of this slab hide the wait for the first of the next, which it returns.
INLINE Operands multiply_and_stage(INOUT real sum[THREAD_ROWS][THREAD_COLS], Operands ahead,
                                   Staged slab, Staged next, const Quad share[MOVES]) {
  UNROLL for (int depth = 0; depth < TILE_DEPTH; ++depth) {
    const Operands now = ahead;
    if (depth + 1 < TILE_DEPTH) {
      ahead = read_operands(slab, depth + 1);
    } else {
      stage_slab(next, share);
      BARRIER();
      ahead = read_operands(next, 0);
    }
    multiply(sum, now);
  }
  return ahead;
}

// Takes two slabs a step, so that their places are constants. The last step has only one slab to
// fetch, and stands outside the loop.
INLINE void accumulate_quads(INOUT real sum[THREAD_ROWS][THREAD_COLS], Staged slabs, Source a,
                             Source b, int m, int n, int k, Tile tile, int begin, int end) {
  int cursor[MOVES];
  set_cursor(cursor, m, n, k, tile, begin);
  Quad share[MOVES];
  fetch_quads(share, cursor, a, b, n);
  stage_slab(slabs, share);
  BARRIER();
  Operands ahead = read_operands(slabs, 0);
  UNROLL_BY(1) for (int first = begin + 2 * TILE_DEPTH; first < end; first += 2 * TILE_DEPTH) {
    fetch_quads(share, cursor, a, b, n);
    ahead = multiply_and_stage(sum, ahead, slabs, slabs + SLAB_REALS, share);
    fetch_quads(share, cursor, a, b, n);
    ahead = multiply_and_stage(sum, ahead, slabs + SLAB_REALS, slabs, share);
  }
  fetch_quads(share, cursor, a, b, n);
  multiply_and_stage(sum, ahead, slabs, slabs + SLAB_REALS, share);
  multiply_slab(sum, slabs + SLAB_REALS);
  BARRIER();
}

#endif

// Row-major c (m by n) = a (m by k) * b (k by n), with one group for each tile and part. With
// several parts, c receives their partial sums and gemm_add_parts finishes the job.
KERNEL(THREADS)
void gemm_tiled(int m, int n, int k, int parts, Source RESTRICT a, Source RESTRICT b,
                Target RESTRICT c) {
  USE_STAGE(stage);
  const Tile tile = own_tile(m, n, parts);
  real sum[THREAD_ROWS][THREAD_COLS];
  clear_sums(sum);
#ifdef QUAD_LOOP
  const int begin = tile.part * part_depth(k, tile);
  const int end = lesser(k, begin + part_depth(k, tile));
  if (k % 4 == 0 && n % 4 == 0 && begin < end && (end - begin) % (2 * TILE_DEPTH) == 0)
    accumulate_quads(sum, stage, a, b, m, n, k, tile, begin, end);
  else
#endif
    accumulate_tile(sum, stage, a, b, m, n, k, tile);
  store_tile(sum, c, m, n, tile);
}

// One thread for each of the `count` elements of c.
KERNEL(THREADS)
void gemm_add_parts(int count, int parts, Source RESTRICT partial, Target RESTRICT c) {
  const int at = GROUP_ID * THREADS + THREAD_ID;
  if (at >= count) return;
  real sum = 0;
  for (int part = 0; part < parts; ++part) sum += AT(partial, part * count + at);
  AT(c, at) = sum;
}
