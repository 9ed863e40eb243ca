#include "envs/craftax/cells.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

uint64_t shoal_craftax_find_in_row(const uint8_t* row, int size, uint8_t block) {
  uint64_t found = 0;
  int column = 0;
#ifdef __SSE2__
  for (; column + 16 <= size; column += 16) {
    __m128i cells = _mm_loadu_si128((const __m128i*)(row + column));
    __m128i equal = _mm_cmpeq_epi8(cells, _mm_set1_epi8((char)block));
    found |= (uint64_t)_mm_movemask_epi8(equal) << column;
  }
#endif
  for (; column < size; column++) found |= (uint64_t)(row[column] == block) << column;
  return found;
}

// Chooses among `count` cells by the float32 running sum of every cell's weight, as JAX does.
static int choose_by_sums(shoal_key key, const uint64_t* cells, int size, int count, float* sums) {
  float weight = 1 / (float)count;
  for (int i = 0; i < size * size; i++) sums[i] = cells[i / size] >> i % size & 1 ? weight : 0;
  shoal_running_sums(sums, (uint32_t)(size * size));
  return (int)shoal_key_choice(key, 0, sums, (uint32_t)(size * size));
}

int shoal_craftax_choose_cell(shoal_key key, const uint64_t* cells, int size,
                              craftax_scratch* scratch) {
  int counts[CRAFTAX_MAX_SIZE];
  int count = 0;
  for (int row = 0; row < size; row++) {
    counts[row] = cells[row] ? __builtin_popcountll(cells[row]) : 0;
    count += counts[row];
  }
  if (!count) return 0;

  // A running sum is rounded at most 48 times, which moves it by under 3e-6 of the total. So the
  // sums decide only a draw that falls that near to the border between two cells.
  double place = count * (1 - (double)shoal_key_uniform(key, 0, 0, 1));
  int rank = (int)place;
  double margin = count * 1e-5;
  if (place - rank < margin || place - rank > 1 - margin) {
    return choose_by_sums(key, cells, size, count, scratch->sums);
  }

  for (int row = 0; row < size; rank -= counts[row++]) {
    if (rank >= counts[row]) continue;
    uint64_t rest = cells[row];
    for (; rank; rank--) rest &= rest - 1;
    return row * size + __builtin_ctzll(rest);
  }
  return 0;
}
