#include "envs/craftax/cells.h"

#include <string.h>

#include "envs/craftax/noise.h"

uint64_t shoal_craftax_find_in_row(const uint8_t* row, int size, uint8_t block) {
  const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
  uint64_t found = 0;
  for (int first = 0; first < size; first += 8) {
    uint64_t eight = 0;
    memcpy(&eight, row + first, sizeof eight);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    eight = __builtin_bswap64(eight);
#endif
    // set the top bit of each equal byte, and then gather those bits in the product's top byte
    uint64_t differences = eight ^ block * 0x0101010101010101U;
    uint64_t equal = ~(((differences & low_bits) + low_bits) | differences | low_bits);
    found |= ((equal >> 7) * 0x0102040810204080 >> 56) << first;
  }
  return found;
}

// Chooses among `count` cells by the float32 running sum of every cell's weight, as JAX does.
static int choose_by_sums(shoal_key key, const uint64_t* cells, int size, int count) {
  float sums[CRAFTAX_MAX_SIZE * CRAFTAX_MAX_SIZE];
  float weight = 1 / (float)count;
  for (int i = 0; i < size * size; i++) sums[i] = cells[i / size] >> i % size & 1 ? weight : 0;
  shoal_running_sums(sums, (uint32_t)(size * size));
  return (int)shoal_key_choice(key, 0, sums, (uint32_t)(size * size));
}

int shoal_craftax_choose_cell(shoal_key key, const uint64_t* cells, int size) {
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
    return choose_by_sums(key, cells, size, count);
  }

  for (int row = 0; row < size; rank -= counts[row++]) {
    if (rank >= counts[row]) continue;
    uint64_t rest = cells[row];
    for (; rank; rank--) rest &= rest - 1;
    return row * size + __builtin_ctzll(rest);
  }
  return 0;
}
