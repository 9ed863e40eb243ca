// The rules of hex on 11 by 11 cells. Black is colour 0, and wins by a chain from the top row to
// the bottom one. White wins by one from the left column to the right one.

#ifndef SHOAL_ENVS_PGX_HEX_RULES_H_
#define SHOAL_ENVS_PGX_HEX_RULES_H_

enum { SIZE = 11, NEIGHBOURS = 6 };

#include "envs/pgx/square_bitboard.h"

static inline bitboard near_edge(int32_t colour) {
  return colour ? whole_column(0) : without(whole_board(), shift_forward(whole_board(), SIZE));
}

static inline bitboard far_edge(int32_t colour) {
  return colour ? whole_column(SIZE - 1) : without(whole_board(), shift_back(whole_board(), SIZE));
}

static inline bool touches_both_edges(bitboard cells, int32_t colour) {
  return has_any(both(cells, near_edge(colour))) && has_any(both(cells, far_edge(colour)));
}

// Adds a stone, and says whether it wins.
static inline bool place_stone(bitboard stones[2], int32_t colour, int cell) {
  stones[colour] = either(stones[colour], only(cell));
  return touches_both_edges(flood_fill(only(cell), stones[colour]), colour);
}

// Says whether any chain of a colour joins its edges.
static inline bool has_won(const bitboard stones[2], int32_t colour) {
  return touches_both_edges(flood_fill(near_edge(colour), stones[colour]), colour);
}

// Plays the swap rule: black's only stone becomes white's, mirrored in the main diagonal.
static inline void swap_sides(bitboard stones[2]) {
  int cell = take_first(&stones[0]);
  stones[1] = only(cell % SIZE * SIZE + cell / SIZE);
}

#endif  // SHOAL_ENVS_PGX_HEX_RULES_H_
