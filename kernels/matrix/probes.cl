// Each group multiplies a tile's rows of A by its rows of B, to a depth of `depth`. `operands` has
// one octet for each of those rows, which repeats along the depth. So the loop loads nothing, and
// the sums are the same for any shape of fragment. They all differ, so no compiler can merge two.
KERNEL(THREADS)
void mma_matrix(int depth, Source RESTRICT operands, Target RESTRICT c) {
  USE_OCTETS;
  for (int row = THREAD_ID; row < TILE_ROWS + TILE_COLS; row += THREADS) {
    octets[row * STEP] = OCTET_AT(operands, row);
    octets[row * STEP + 1] = OCTET_AT(operands, row);
  }
  BARRIER();
  FragA rows[DOWN];
  FragB weights[ACROSS];
  FragSum sum[DOWN * ACROSS];
  UNROLL for (int r = 0; r < DOWN; ++r) LOAD_A(rows[r], A_PLACE(r), STEP);
  UNROLL for (int j = 0; j < ACROSS; ++j) LOAD_B(weights[j], B_PLACE(j), STEP);
  UNROLL for (int f = 0; f < DOWN * ACROSS; ++f) CLEAR(sum[f]);
  UNROLL_BY(1) for (; depth > 0; depth -= TILE_DEPTH) {
    UNROLL for (int done = 0; done < TILE_DEPTH; done += FRAG_K) {
      UNROLL for (int f = 0; f < DOWN * ACROSS; ++f) {
        MULTIPLY(sum[f], rows[f / ACROSS], weights[f % ACROSS]);
      }
    }
  }
  STORE_TILE(c, GROUP_ID * TILE_ROWS * TILE_COLS, TILE_COLS, sum);
}
