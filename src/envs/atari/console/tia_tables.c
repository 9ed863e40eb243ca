#include "envs/atari/console/tia_tables.h"

enum { COPY_SPACING = 16, HALF_CELLS = 20 };  // pixels; playfield bits in half a scanline

// By NUSIZ: a bit for each copy, by its distance from the first in units of COPY_SPACING.
static const uint8_t copies[8] = {0x01, 0x03, 0x05, 0x07, 0x11, 0x01, 0x15, 0x01};

// Returns how far `distance` is past the start of a copy, if less than `reach`, or else -1.
static int within_copy(unsigned copy_bits, int distance, int reach) {
  for (int copy = 0; copy < 5; copy++) {
    int past = distance - copy * COPY_SPACING;
    if (copy_bits >> copy & 1 && past >= 0 && past < reach) return past;
  }
  return -1;
}

// Fills the mask of an object whose copies are `width` pixels wide, and start `offset` pixels late.
static void fill_shape(atari_sliding_mask shape, unsigned copy_bits, int offset, int width) {
  for (int i = 0; i < (int)sizeof(atari_sliding_mask); i++) {
    for (int chunk = 0; chunk < ATARI_CHUNKS; chunk++) {
      int distance = (i + chunk * ATARI_LANES) % ATARI_WIDTH;
      if (within_copy(copy_bits, distance - offset, width) >= 0) shape[i] |= 1 << chunk;
    }
  }
}

static void fill_player(atari_tia_tables* tables, unsigned nusiz) {
  // a wide player starts one pixel late
  int scale = atari_player_scale(nusiz);
  int offset = scale > 1;
  fill_shape(tables->player[nusiz][0], copies[nusiz], offset, 8 * scale);
  fill_shape(tables->player[nusiz][1], copies[nusiz] & ~1U, offset, 8 * scale);

  for (int i = 0; i < (int)sizeof(atari_sliding_mask); i++) {
    int bit = (i + ATARI_LANES - offset) / scale % 8;
    tables->graphics_bit[nusiz][0][i] = (uint8_t)(0x80 >> bit);
    tables->graphics_bit[nusiz][1][i] = (uint8_t)(1 << bit);
  }

  for (int distance = 0; distance < ATARI_WIDTH; distance++) {
    int past = within_copy(copies[nusiz], distance, 4 + 8 * scale);
    if (past < 0) continue;
    tables->player_reset[nusiz][distance] =
        past < 4 ? TIA_RESET_BEFORE_COPY : TIA_RESET_INSIDE_COPY;
  }
}

static void fill_playfield(atari_tia_tables* tables, int mirrored) {
  for (int x = 0; x < ATARI_WIDTH; x++) {
    int cell = x / 4;
    if (cell >= HALF_CELLS) cell = mirrored ? 2 * HALF_CELLS - 1 - cell : cell - HALF_CELLS;

    // from left to right come PF0's bits 4 to 7, PF1's bits 7 to 0, and PF2's bits 0 to 7
    int source = (cell + 4) / 8;
    int bit = source == 1 ? 11 - cell : (cell + 4) % 8;
    for (int nibble = 0; nibble < 16; nibble++) {
      uint8_t* lanes = (uint8_t*)&tables->playfield[mirrored][source][bit / 4][nibble];
      lanes[x % ATARI_LANES] |= (nibble >> bit % 4 & 1) << x / ATARI_LANES;
    }
  }
}

// Returns how many pixels to the right an HMOVE at `cycle` of the scanline moves an object whose HM
// register holds `nibble`. The object gets up to 15 extra clocks, as far as the scanline leaves
// time for them.
static int motion(int cycle, int nibble) {
  int wanted = nibble ^ 8;
  if (cycle == ATARI_LINE_CYCLES - 1) return 8 - wanted;
  int room = ((cycle <= 20 ? 70 : 222) - 3 * cycle) / 4;
  if (cycle <= 20) return 8 - (wanted < room ? wanted : room);
  return wanted > room ? room - wanted : 0;
}

void shoal_tia_fill_tables(atari_tia_tables* tables) {
  memset(tables, 0, sizeof *tables);
  for (unsigned nusiz = 0; nusiz < 8; nusiz++) {
    fill_player(tables, nusiz);
    for (int size = 0; size < 4; size++) {
      fill_shape(tables->missile[nusiz][size], copies[nusiz], 0, 1 << size);
    }
  }
  fill_playfield(tables, 0);
  fill_playfield(tables, 1);

  for (int i = 0; i < (int)sizeof tables->from_clock; i++) {
    for (int chunk = 0; chunk < ATARI_CHUNKS; chunk++) {
      if (i + chunk * ATARI_LANES >= ATARI_WIDTH) tables->from_clock[i] |= 1 << chunk;
    }
  }
  for (int cycle = 0; cycle < ATARI_LINE_CYCLES; cycle++) {
    for (int nibble = 0; nibble < 16; nibble++) {
      tables->motion[cycle][nibble] =
          (uint8_t)((motion(cycle, nibble) + ATARI_WIDTH) % ATARI_WIDTH);
    }
  }
}
