// The checks of `burn`, for the families with f32. They take memory as 32-bit words. Each group has
// `part` consecutive ones of the `count`, and its threads take turns in them.

// A tally starts with two words for each of its slots: "a launch with this slot ran", and "it found
// something". Three for each thread follow, which are touched only if it did. So no atomics are
// needed, and the host seldom reads more than the start.
#define TALLY_SLOTS 32

INLINE void add_to_tally(Target tally, int slot, unsigned wrong_words, int last_place,
                         unsigned last_bits) {
  if (GROUP_ID == 0 && OWN_THREAD == 0) WORD_AT(tally, 2 * slot) = 1;
  if (wrong_words == 0) return;
  WORD_AT(tally, 2 * slot + 1) = 1;
  const int own = 2 * TALLY_SLOTS + 3 * (GROUP_ID * THREADS + OWN_THREAD);
  WORD_AT(tally, own) += wrong_words;
  WORD_AT(tally, own + 1) = TO_UNSIGNED(last_place);
  WORD_AT(tally, own + 2) = last_bits;
}

// It leaves the output wrong in every bit, so that the next launch must write all of it again.
KERNEL(THREADS)
void compare_output(int count, int part, int slot, Target RESTRICT result, Target RESTRICT expected,
                    Target RESTRICT tally) {
  const int end = lesser(count, (GROUP_ID + 1) * part);
  unsigned wrong_words = 0;
  UNROLL_BY(4) for (int at = GROUP_ID * part + OWN_THREAD; at < end; at += THREADS) {
    const unsigned right = WORD_AT(expected, at);
    wrong_words += WORD_AT(result, at) == right ? 0U : 1U;
    WORD_AT(result, at) = ~right;
  }
  add_to_tally(tally, slot, wrong_words, 0, 0);
}

// The kinds are random bits (0), the address itself (1), and one bit that walks with it (2).
INLINE unsigned pattern_at(unsigned address, int kind, int flipped_bits) {
  unsigned mixed = address * 0x9E3779B1U;
  mixed = (mixed ^ mixed >> 15U) * 0x85EBCA77U;
  const unsigned word = kind == 0   ? mixed ^ mixed >> 13U
                        : kind == 1 ? address
                                    : 1U << (address & 31U);
  return word ^ TO_UNSIGNED(flipped_bits);
}

KERNEL(THREADS)
void write_pattern(int count, int part, int first_address, int kind, int flipped_bits,
                   Target RESTRICT words) {
  const int end = lesser(count, (GROUP_ID + 1) * part);
  for (int at = GROUP_ID * part + OWN_THREAD; at < end; at += THREADS) {
    WORD_AT(words, at) =
        pattern_at(TO_UNSIGNED(first_address) + TO_UNSIGNED(at), kind, flipped_bits);
  }
}

KERNEL(THREADS)
void compare_pattern(int count, int part, int first_address, int kind, int flipped_bits,
                     Target RESTRICT words, Target RESTRICT tally) {
  const int end = lesser(count, (GROUP_ID + 1) * part);
  unsigned wrong_words = 0;
  int last_place = 0;
  unsigned last_bits = 0;
  UNROLL_BY(4) for (int at = GROUP_ID * part + OWN_THREAD; at < end; at += THREADS) {
    const unsigned bits =
        WORD_AT(words, at) ^
        pattern_at(TO_UNSIGNED(first_address) + TO_UNSIGNED(at), kind, flipped_bits);
    if (bits == 0) continue;
    ++wrong_words;
    last_place = at;
    last_bits = bits;
  }
  add_to_tally(tally, 0, wrong_words, last_place, last_bits);
}
