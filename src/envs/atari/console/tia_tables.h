// The shapes and movements of the TIA's objects, worked out once.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_TIA_TABLES_H_
#define SHOAL_ENVS_ATARI_CONSOLE_TIA_TABLES_H_

#include "envs/atari/console/strip.h"

enum {
  ATARI_LINE_CYCLES = 76,
  ATARI_LINE_CLOCKS = 228,
  ATARI_HBLANK_CLOCKS = ATARI_LINE_CLOCKS - ATARI_WIDTH,
  ATARI_MAX_HEIGHT = 250,
};

// What happens to a player that is reset while the beam is near one of its copies.
enum { TIA_RESET_CLEAR_OF_IT, TIA_RESET_BEFORE_COPY, TIA_RESET_INSIDE_COPY };

// The strip of a shape at position p starts at byte ATARI_WIDTH - p.
typedef uint8_t atari_sliding_strip[ATARI_WIDTH + ATARI_LANES];

typedef struct atari_tia_tables {
  atari_strip playfield[2][3][2][16];      // by mirroring, register, nibble and its value
  atari_sliding_strip player[8][2];        // by NUSIZ, and whether the first copy is hidden
  atari_sliding_strip graphics_bit[8][2];  // by NUSIZ and reflection
  atari_sliding_strip missile[8][4];       // by NUSIZ and the log of the width; [0] is the ball
  uint8_t from_clock[ATARI_LINE_CLOCKS + ATARI_LANES];  // see strip_from
  uint8_t motion[ATARI_LINE_CYCLES][16];  // pixels to the right, mod 160, by HMOVE's cycle
  uint8_t player_reset[8][ATARI_WIDTH];   // by NUSIZ, and how far right the player goes
} atari_tia_tables;

void shoal_tia_fill_tables(atari_tia_tables* tables);

static inline int atari_player_scale(unsigned nusiz) {
  return (nusiz & 7) == 5 ? 2 : (nusiz & 7) == 7 ? 4 : 1;
}

ATARI_INLINE atari_strip strip_at(const atari_sliding_strip shape, unsigned position) {
  return strip_load(shape + ATARI_WIDTH - position);
}

// Returns the pixels from one clock of a line, 0 to 228, to its end.
ATARI_INLINE atari_strip strip_from(const atari_tia_tables* tables, int32_t clock) {
  return strip_load(tables->from_clock + ATARI_LINE_CLOCKS - clock);
}

#endif  // SHOAL_ENVS_ATARI_CONSOLE_TIA_TABLES_H_
