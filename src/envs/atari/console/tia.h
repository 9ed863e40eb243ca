// The TIA (Television Interface Adaptor), the video chip, as ALE emulates it. Sound is left out.
//
// The TIA has no frame buffer: it draws each scanline from its registers as the beam passes. A
// scanline is 228 colour clocks, three to a CPU cycle: 68 of horizontal blank, then 160 pixels.
// There are six objects. The playfield is 20 bits of four pixels each, repeated or mirrored on the
// right half. The two players are 8-bit sprites, which NUSIZ copies or stretches. The two missiles
// and the ball are 1, 2, 4 or 8 pixels wide. A write to an object's RES strobe moves it to the
// beam, and HMOVE shifts all five movable objects by their HM registers. Each of the 15 pairs of
// objects has a collision latch, which is set when the two overlap and stays set until CXCLR.
//
// The CPU never calls the TIA. The bus logs each access with its cycle, and the log is replayed
// when a collision register is read or the frame ends. A replay is a pure function of the TIA's
// state and the log, so a frame can be replayed without pixels now, and with them later if they are
// needed (see screens.h). During a replay each object is a line mask (see vec.h), so collisions and
// priorities are bitwise operations on a whole scanline.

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
  TIA_READ = TIA_RSYNC,  // how a read is logged: like RSYNC, it only makes the beam catch up
};
// clang-format on

// The objects. The five movable ones come first, in the order of their registers.
enum { TIA_P0, TIA_P1, TIA_M0, TIA_M1, TIA_BL, TIA_PF, TIA_NUM_OBJECTS };

// One entry of the TIA log: the CPU cycle in the top 16 bits, then a byte for the register and a
// byte for the value.
typedef uint32_t atari_access;

// A flag in a logged register, which exempts the write from being dropped as redundant. It marks a
// write that another access may follow within three cycles. The write's delay can then hold that
// access back, so it matters even if it changes nothing. The value is also the number of register
// addresses.
enum { TIA_UNFILTERED = 64 };

// The TIA's state. Times are colour clocks from the start of the frame's scanline 0, unless they
// are named as cycles.
typedef struct atari_tia {
  int32_t drawn;            // the beam's position: everything before this time has been drawn
  int32_t hmove_cycle;      // the CPU cycle of the last HMOVE
  uint32_t motions;         // the HM registers, a nibble for each movable object
  uint16_t collisions;      // the latches: two bits for each of the eight collision registers
  uint8_t position[5];      // of each movable object, in pixels from the left
  uint8_t nusiz[2];         // NUSIZ0 and NUSIZ1: the copies and sizes of players and missiles
  uint8_t colours[4];       // COLUP0, COLUP1, COLUPF and COLUBK
  uint8_t ctrlpf;           // CTRLPF: mirroring, score mode, priority and the ball's size
  uint8_t playfield[3];     // PF0, PF1 and PF2
  uint8_t graphics[2][2];   // GRP0 and GRP1: [player][0 for current, 1 for vertically delayed]
  uint8_t ball_enabled[2];  // ENABL: current, and vertically delayed

  // All that follows is 0 or 1, unless it says otherwise.
  uint8_t is_delayed[3];        // VDELP0, VDELP1 and VDELBL
  uint8_t is_reflected[2];      // REFP0 and REFP1
  uint8_t hides_first_copy[2];  // after a RESP strobe on this scanline
  uint8_t missile_enabled[2];   // ENAM0 and ENAM1
  uint8_t missile_locked[2];    // RESMP0 and RESMP1: hidden, and locked to the player
  uint8_t mirrors_playfield;    // CTRLPF's bit 0, as last latched
  uint8_t is_blanking;          // VBLANK's bit 1
  uint8_t wants_hmove_bar;      // an HMOVE has yet to blank the first eight pixels of a scanline
  uint8_t has_lost_colour;      // PAL colour loss, after a frame with an odd number of scanlines
  uint8_t starts_at_line_0;     // after a reset in mid-frame, the screen's first row is scanline 0
  uint8_t has_stars;            // the starfield effect of Cosmic Ark, made with missile 0
  uint8_t star_phase;           // 0 to 3
  uint8_t star_shape;           // 1 widens missile 0, and 2 hides it
} atari_tia;

// The constant settings of the display.
typedef struct atari_picture {
  int32_t first_line;   // the scanline of the screen's first row
  int32_t height;       // in rows
  bool has_hmove_bars;  // HMOVE blanks the first eight pixels of its scanline
  atari_tia_tables tables;
} atari_picture;

// Recognizes a redundant write to one register, so that the replay can skip it.
typedef struct atari_write_filter {
  uint32_t bits;             // the bits of the value that the register uses
  uint32_t redundant_value;  // a value that would change nothing; out of range if there is none
} atari_write_filter;

// The working state of a replay. The caller fills the first block, and `begin` derives the rest.
typedef struct atari_beam {
  atari_tia tia;
  const atari_picture* picture;
  uint8_t* screen;        // NULL to paint nothing
  uint8_t* changed_rows;  // set to 1 for each row of the screen that painting alters
  int32_t overdraw_line;  // the start time of the scanline on which the replay stops, or INT32_MAX

  int32_t line_start;  // the time at which the current scanline starts
  int32_t line_end;
  int32_t picture_end;
  int32_t changed;   // the time of the last change that could make a scanline differ from the next
  int32_t collided;  // collisions are latched up to this clock of the scanline
  int32_t painted;   // pixels are written up to this clock of the scanline
  uint32_t row_index;
  uint8_t* row;  // this scanline's pixels; NULL if it is not painted
  uint8_t* row_changed;
  bool paints_eagerly;  // on this scanline, paint at every access instead of once at the end
  bool has_bar;         // this scanline has HMOVE's black bar
  bool next_has_bar;    // the next one will have it
  bool had_bar;         // the previous one had it
  atari_write_filter filters[2 * TIA_UNFILTERED];  // by logged register
  atari_vec shape[TIA_NUM_OBJECTS];                // line masks from the registers as they are now
  atari_vec line[TIA_NUM_OBJECTS];                 // this scanline: as drawn so far, then `shape`
  atari_vec cover[TIA_PF];    // where each movable object would be if fully lit
  atari_vec graphics_bit[2];  // the bit of GRP that a player shows in each lane
} atari_beam;

// The replay functions, compiled once per instruction set.
typedef struct atari_tia_chip {
  // Prepares a replay from `beam->tia`.
  void (*begin)(atari_beam* beam);

  // Replays the accesses from `first` up to `end`. The collision latches are then up to date.
  void (*replay)(atari_beam* beam, const atari_access* first, const atari_access* end);

  // Paints up to the beam, and leaves in `beam->tia` the state to store.
  void (*finish)(atari_beam* beam);
} atari_tia_chip;

SHOAL_DECLARE_VARIANTS(atari_tia_chip, shoal_tia);

// The times, in colour clocks, at which the visible picture starts and ends.
static inline int32_t atari_picture_start(const atari_picture* picture) {
  return picture->first_line * ATARI_LINE_CLOCKS;
}

static inline int32_t atari_picture_end(const atari_picture* picture) {
  return (picture->first_line + picture->height) * ATARI_LINE_CLOCKS;
}

#endif  // SHOAL_ENVS_ATARI_CONSOLE_TIA_H_
