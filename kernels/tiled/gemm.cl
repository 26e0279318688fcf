// In most large products the slabs come in whole pairs, and each row starts on a quad. With
// QUAD_LOOP those get a loop of their own, which tests nothing. The LSTM cell does without: it sums
// two products, and pocl 3.1 crashes on two such choices between loops with barriers.
#ifdef QUAD_LOOP

// It moves the cursor itself: with advance_cursor, nvcc adds an instruction to the main loop.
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

// Multiplies one slab, and stages the share as the next. With READS_AHEAD, operands are read one
// depth early, so the last multiplications of this slab hide the wait for the first of the next.
INLINE void multiply_and_stage(INOUT real sum[THREAD_ROWS][THREAD_COLS],
                               INOUT real ahead[2][OPERANDS], Staged slab, Staged next,
                               const Quad share[MOVES]) {
  if (READS_AHEAD) {
    UNROLL for (int depth = 1; depth < TILE_DEPTH; ++depth) {
      read_operands(ahead[depth % 2], slab, depth);
      multiply(sum, ahead[1 - depth % 2]);
    }
  } else {
    multiply_slab(sum, slab);
  }
  stage_slab(next, share);
  BARRIER();
  if (READS_AHEAD) {
    read_operands(ahead[0], next, 0);
    multiply(sum, ahead[1]);
  }
}

// Takes two slabs a step, so that their places are constants. The last step has only one slab to
// fetch, and stands outside the loop.
INLINE void accumulate_quads(INOUT real sum[THREAD_ROWS][THREAD_COLS], Staged slabs, Source a,
                             Source b, int m, int n, int k, const int place[3], int begin,
                             int end) {
  int cursor[MOVES];
  set_cursor(cursor, m, n, k, place, begin);
  Quad share[MOVES];
  fetch_quads(share, cursor, a, b, n);
  stage_slab(slabs, share);
  BARRIER();
  real ahead[2][OPERANDS];
  if (READS_AHEAD) read_operands(ahead[0], slabs, 0);
  UNROLL_BY(1) for (int first = begin + 2 * TILE_DEPTH; first < end; first += 2 * TILE_DEPTH) {
    fetch_quads(share, cursor, a, b, n);
    multiply_and_stage(sum, ahead, slabs, slabs + SLAB_REALS, share);
    fetch_quads(share, cursor, a, b, n);
    multiply_and_stage(sum, ahead, slabs + SLAB_REALS, slabs, share);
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
  int place[3];
  find_place(place, m, n);
  real sum[THREAD_ROWS][THREAD_COLS];
  clear_sums(sum);
#ifdef QUAD_LOOP
  const int begin = place[PART] * part_depth(k, parts);
  const int end = lesser(k, begin + part_depth(k, parts));
  if (k % 4 == 0 && n % 4 == 0 && begin < end && (end - begin) % (2 * TILE_DEPTH) == 0)
    accumulate_quads(sum, stage, a, b, m, n, k, place, begin, end);
  else
#endif
    accumulate_tile(sum, stage, a, b, m, n, k, parts, place);
  store_tile(sum, c, m, n, place);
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
