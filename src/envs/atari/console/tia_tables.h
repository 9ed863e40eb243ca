// Lookup tables for the TIA: the line masks of its objects, and their motion under HMOVE.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_TIA_TABLES_H_
#define SHOAL_ENVS_ATARI_CONSOLE_TIA_TABLES_H_

#include "envs/atari/console/vec.h"

enum {
  ATARI_LINE_CYCLES = 76,   // CPU cycles in a scanline
  ATARI_LINE_CLOCKS = 228,  // colour clocks in a scanline
  ATARI_HBLANK_CLOCKS = ATARI_LINE_CLOCKS - ATARI_WIDTH,
  ATARI_MAX_HEIGHT = 250,  // rows of the tallest screen
};

// Where a RESP strobe falls among the player's copies: away from them, just before one, or in one.
enum { TIA_RESET_CLEAR_OF_IT, TIA_RESET_BEFORE_COPY, TIA_RESET_INSIDE_COPY };

// An object's line mask at every position. The mask for position p starts at byte ATARI_WIDTH - p.
typedef uint8_t atari_sliding_mask[ATARI_WIDTH + ATARI_LANES];

typedef struct atari_tia_tables {
  atari_vec playfield[2][3][2][16];       // by mirroring, register, nibble and its value
  atari_sliding_mask player[8][2];        // by NUSIZ, and whether the first copy is hidden
  atari_sliding_mask graphics_bit[8][2];  // by NUSIZ and reflection
  atari_sliding_mask missile[8][4];       // by NUSIZ and log2 of the width; [0] is also the ball
  uint8_t from_clock[ATARI_LINE_CLOCKS + ATARI_LANES];  // see mask_from
  uint8_t motion[ATARI_LINE_CYCLES][16];  // pixels to the right, mod 160, by HMOVE's cycle and HM
  uint8_t player_reset[8][ATARI_WIDTH];  // a TIA_RESET value, by NUSIZ and the distance moved right
} atari_tia_tables;

void shoal_tia_fill_tables(atari_tia_tables* tables);

// Returns the width of one bit of a player's graphics, in pixels.
static inline int atari_player_scale(unsigned nusiz) {
  return (nusiz & 7) == 5 ? 2 : (nusiz & 7) == 7 ? 4 : 1;
}

ATARI_INLINE atari_vec mask_at(const atari_sliding_mask shape, unsigned position) {
  return vec_load(shape + ATARI_WIDTH - position);
}

// Returns the mask of the pixels from `clock`, 0 to 228, to the end of the scanline.
ATARI_INLINE atari_vec mask_from(const atari_tia_tables* tables, int32_t clock) {
  return vec_load(tables->from_clock + ATARI_LINE_CLOCKS - clock);
}

#endif  // SHOAL_ENVS_ATARI_CONSOLE_TIA_TABLES_H_
