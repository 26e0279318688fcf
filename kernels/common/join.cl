// The 16-bit number with this index.
INLINE unsigned half_word(Source values, int index) {
  return WORD_AT(values, index / 2) >> TO_UNSIGNED(index % 2 * 16) & 0xFFFFU;
}

INLINE unsigned joined(int row, int at, int first_depth, int second_depth, Source first,
                       Source second) {
  if (at < first_depth) return half_word(first, row * first_depth + at);
  at -= first_depth;
  return at < second_depth ? half_word(second, row * second_depth + at) : 0U;
}

// Makes rows of `words` 32-bit words, from 16-bit numbers: a row of `first`, a row of `second`, and
// zeros. Each group has `share` words of one row.
KERNEL(THREADS)
void join_rows(int first_depth, int second_depth, int words, int share, Source first, Source second,
               Target RESTRICT rows) {
  const int row = GROUP_ID / divide_up(words, share);
  const int begin = GROUP_ID % divide_up(words, share) * share;
  for (int at = begin + OWN_THREAD; at < lesser(words, begin + share); at += THREADS) {
    WORD_AT(rows, row * words + at) =
        joined(row, 2 * at, first_depth, second_depth, first, second) |
        joined(row, 2 * at + 1, first_depth, second_depth, first, second) << 16U;
  }
}
