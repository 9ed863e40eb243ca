// The TIA, the video chip, as ALE emulates it.
//
// The CPU never calls it. It logs each access with its time, and the log is replayed when a
// collision is read or the frame ends. A replay is a pure function of the TIA's state and the log,
// so a frame can be replayed without pixels now, and with them later if anyone turns out to look.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_TIA_H_
#define SHOAL_ENVS_ATARI_CONSOLE_TIA_H_

#include "base/isa.h"
#include "envs/atari/console/tia_tables.h"

// clang-format off
enum {
  TIA_VSYNC,  TIA_VBLANK, TIA_WSYNC,  TIA_RSYNC,  TIA_NUSIZ0, TIA_NUSIZ1, TIA_COLUP0, TIA_COLUP1,
  TIA_COLUPF, TIA_COLUBK, TIA_CTRLPF, TIA_REFP0,  TIA_REFP1,  TIA_PF0,    TIA_PF1,    TIA_PF2,
  TIA_RESP0,  TIA_RESP1,  TIA_RESM0,  TIA_RESM1,  TIA_RESBL,  TIA_AUDC0,  TIA_AUDC1,  TIA_AUDF0,
  TIA_AUDF1,  TIA_AUDV0,  TIA_AUDV1,  TIA_GRP0,   TIA_GRP1,   TIA_ENAM0,  TIA_ENAM1,  TIA_ENABL,
  TIA_HMP0,   TIA_HMP1,   TIA_HMM0,   TIA_HMM1,   TIA_HMBL,   TIA_VDELP0, TIA_VDELP1, TIA_VDELBL,
  TIA_RESMP0, TIA_RESMP1, TIA_HMOVE,  TIA_HMCLR,  TIA_CXCLR,
  TIA_READ = TIA_RSYNC,  // in the log: a read only makes the beam catch up, as RSYNC does
};
// clang-format on

// The five that move come first, in the order of their registers.
enum { TIA_P0, TIA_P1, TIA_M0, TIA_M1, TIA_BL, TIA_PF, TIA_NUM_OBJECTS };

// One access in the log: the CPU's cycle in the top 16 bits, then the register, then the value.
typedef uint32_t atari_access;

// Added to the register of a write that another access may follow within three cycles. Its delay
// can then hold that one back, so it counts even if it changes nothing.
enum { TIA_CROWDED = 64 };

// Times are in colour clocks, three to a cycle, from the start of the frame's line 0.
typedef struct atari_tia {
  int32_t drawn;        // everything before this time has been drawn
  int32_t hmove_cycle;  // of the last HMOVE
  uint32_t motions;     // a nibble per moving object
  uint16_t collisions;  // two bits for each of the eight registers
  uint8_t position[5];
  uint8_t nusiz[2];
  uint8_t colours[4];  // in the order of their registers
  uint8_t ctrlpf;
  uint8_t playfield[3];
  uint8_t graphics[2][2];   // per player: the current ones, and the delayed ones
  uint8_t ball_enabled[2];  // likewise

  // All that follows is 0 or 1, unless it says otherwise.
  uint8_t is_delayed[3];  // the players and the ball
  uint8_t is_reflected[2];
  uint8_t hides_first_copy[2];
  uint8_t missile_enabled[2];
  uint8_t missile_locked[2];
  uint8_t mirrors_playfield;  // CTRLPF's bit 0, as last latched
  uint8_t is_blanking;
  uint8_t wants_hmove_bar;
  uint8_t has_lost_colour;   // PAL, after an odd number of lines
  uint8_t starts_at_line_0;  // a frame that went on through a reset has its picture there
  uint8_t has_stars;         // the Cosmic Ark effect
  uint8_t star_phase;        // 0 to 3
  uint8_t star_shape;        // 1 widens the first missile and 2 hides it
} atari_tia;

// The constant side of the picture.
typedef struct atari_picture {
  int32_t first_line;
  int32_t height;
  bool has_hmove_bars;
  atari_tia_tables tables;
} atari_picture;

// Tells a write that would change nothing.
typedef struct atari_filter {
  uint32_t bits;  // of the value that matter
  uint32_t idle_value;
} atari_filter;

// A replay under way. The caller fills the first block, and `begin` derives the rest.
typedef struct atari_beam {
  atari_tia tia;
  const atari_picture* picture;
  uint8_t* screen;        // NULL to paint nothing
  uint8_t* changed_rows;  // set to 1 for each row of the screen that painting alters
  int32_t spill_from;     // the start of the line on which the replay will stop, or INT32_MAX

  int32_t line_start;
  int32_t line_end;
  int32_t picture_end;
  int32_t changed;   // the time of the last change that could make one line unlike the next
  int32_t collided;  // how far into the line the collisions are known,
  int32_t painted;   // and the pixels written
  uint32_t row_index;
  uint8_t* row;  // NULL if this line is not painted
  uint8_t* row_changed;
  bool is_fussy;                          // every access on this line paints
  bool has_bar;                           // this line has HMOVE's black bar,
  bool next_has_bar;                      // and the next one
  bool had_bar;                           // and the last one
  atari_filter filters[2 * TIA_CROWDED];  // by register, as logged
  atari_strip shape[TIA_NUM_OBJECTS];     // a whole line, as the registers stand
  atari_strip line[TIA_NUM_OBJECTS];      // this line: as drawn so far, and `shape` from there on
  atari_strip cover[TIA_PF];              // where each moving object would be, with every bit on
  atari_strip graphics_bit[2];            // which bit of its graphics a player shows in each lane
} atari_beam;

typedef struct atari_tia_chip {
  void (*begin)(atari_beam* beam);

  // Replays some accesses. The collisions are then up to date.
  void (*replay)(atari_beam* beam, const atari_access* first, const atari_access* end);

  // Paints what is left, and makes `beam->tia` fit to be kept.
  void (*finish)(atari_beam* beam);
} atari_tia_chip;

SHOAL_DECLARE_VARIANTS(atari_tia_chip, shoal_tia);

static inline int32_t atari_picture_start(const atari_picture* picture) {
  return picture->first_line * ATARI_LINE_CLOCKS;
}

static inline int32_t atari_picture_end(const atari_picture* picture) {
  return (picture->first_line + picture->height) * ATARI_LINE_CLOCKS;
}

#endif  // SHOAL_ENVS_ATARI_CONSOLE_TIA_H_
