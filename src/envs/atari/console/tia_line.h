// What the TIA makes of the strips of one line: collisions and pixels. Part of tia.c.
//
// Both are worked out as late as possible, normally once for the whole line. Clocks here count from
// the start of the line.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_TIA_LINE_H_
#define SHOAL_ENVS_ATARI_CONSOLE_TIA_LINE_H_

#include "envs/atari/console/tia.h"

enum { TIA_MIRROR = 1, TIA_SCORE = 2, TIA_PRIORITY = 4 };  // in CTRLPF
enum { TIA_BAR_END = ATARI_HBLANK_CLOCKS + 8 };

ATARI_INLINE atari_strip strip_between(const atari_beam* beam, int32_t from, int32_t to) {
  return strip_from(&beam->picture->tables, from) & ~strip_from(&beam->picture->tables, to);
}

ATARI_INLINE uint8_t graphics_of(const atari_tia* tia, int player) {
  return tia->graphics[player][tia->is_delayed[player]];
}

// Returns whether a moving object would show anywhere.
ATARI_INLINE bool is_active(const atari_tia* tia, int object) {
  if (object <= TIA_P1) return graphics_of(tia, object) != 0;
  if (object == TIA_BL) return tia->ball_enabled[tia->is_delayed[2]];
  return tia->missile_enabled[object - TIA_M0] & ~tia->missile_locked[object - TIA_M0];
}

// Returns a bit for each active object.
static unsigned active_objects(const atari_tia* tia) {
  unsigned active = (tia->playfield[0] & 0xF0) | tia->playfield[1] | tia->playfield[2];
  active = (unsigned)(active != 0) << TIA_PF;
  for (int object = 0; object < TIA_PF; object++)
    active |= (unsigned)is_active(tia, object) << object;
  return active;
}

//----------------------------------------- collisions --------------------------------------------

static void latch_collisions(atari_beam* beam, atari_strip range) {
  // bits 6 and 7 of each register in turn; nothing collides with itself
  static const uint8_t pairs[16][2] = {
      {TIA_M0, TIA_P0}, {TIA_M0, TIA_P1}, {TIA_M1, TIA_P1}, {TIA_M1, TIA_P0},
      {TIA_P0, TIA_BL}, {TIA_P0, TIA_PF}, {TIA_P1, TIA_BL}, {TIA_P1, TIA_PF},
      {TIA_M0, TIA_BL}, {TIA_M0, TIA_PF}, {TIA_M1, TIA_BL}, {TIA_M1, TIA_PF},
      {TIA_BL, TIA_BL}, {TIA_BL, TIA_PF}, {TIA_M0, TIA_M1}, {TIA_P0, TIA_P1}};
  unsigned hits = 0;
#pragma GCC unroll 16
  for (int bit = 0; bit < 16; bit++) {
    if (pairs[bit][0] == pairs[bit][1]) continue;
    hits |= (unsigned)strips_meet(beam->line[pairs[bit][0]] & range, beam->line[pairs[bit][1]])
            << bit;
  }
  beam->tia.collisions |= hits;
}

ATARI_INLINE void collide_in(atari_beam* beam, atari_strip range) {
  // on most lines no two objects overlap
  atari_strip seen = beam->line[0];
  atari_strip overlap = {0};
#pragma GCC unroll 6
  for (int object = 1; object < TIA_NUM_OBJECTS; object++) {
    overlap |= seen & beam->line[object];
    seen |= beam->line[object];
  }
  if (strips_meet(overlap, range) && !beam->tia.is_blanking) latch_collisions(beam, range);
}

// Works out the collisions up to clock `to`.
ATARI_INLINE void collide(atari_beam* beam, int32_t to) {
  if (to <= beam->collided) return;
  collide_in(beam, strip_between(beam, beam->collided, to));
  beam->collided = to;
}

//------------------------------------------- pixels ----------------------------------------------

// Who shows in each pixel once priorities are settled: the playfield's colour lies lowest.
typedef struct layers {
  atari_strip mask[3];  // in the order of the colour registers
} layers;

ATARI_INLINE layers settle_priorities(const atari_beam* beam) {
  const atari_strip* line = beam->line;
  layers shown = {
      {line[TIA_P0] | line[TIA_M0], line[TIA_P1] | line[TIA_M1], line[TIA_PF] | line[TIA_BL]}};
  unsigned style = beam->tia.ctrlpf & (TIA_SCORE | TIA_PRIORITY);
  if (!style) return shown;

  // with both bits set, ALE uses the score colours only while the playfield is alone
  if (style == TIA_SCORE ||
      (style == (TIA_SCORE | TIA_PRIORITY) && active_objects(&beam->tia) == 1 << TIA_PF)) {
    atari_strip right = strip_from(&beam->picture->tables, ATARI_LINE_CLOCKS - ATARI_WIDTH / 2);
    shown.mask[0] |= line[TIA_PF] & ~right;
    shown.mask[1] |= line[TIA_PF] & right;
  } else {
    shown.mask[0] &= ~shown.mask[2];
    shown.mask[1] &= ~shown.mask[2];
  }
  return shown;
}

// Paints up to clock `to`. The line must have a row. `is_whole` promises that this is all of it.
ATARI_INLINE void paint_range(atari_beam* beam, int32_t to, bool is_whole) {
  static const atari_strip bar = {255, 255, 255, 255, 255, 255, 255, 255};
  const atari_tia* tia = &beam->tia;
  atari_strip range = strip_between(beam, beam->painted, to);
  beam->painted = to;

  layers shown = settle_priorities(beam);
  atari_strip black = bar & strip_of((uint8_t)-beam->has_bar);
  atari_strip colours[4];
#pragma GCC unroll 4
  for (int i = 0; i < 4; i++) colours[i] = strip_of(tia->colours[i]);
  if (__builtin_expect(tia->has_lost_colour | tia->is_blanking, false)) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
      colours[i] = strip_of(tia->is_blanking ? 0 : tia->colours[i] | tia->has_lost_colour);
    }
  }

  uint8_t* row = beam->row;
  atari_strip changes = {0};
#pragma GCC unroll 5
  for (int chunk = 0; chunk < ATARI_CHUNKS; chunk++, row += ATARI_LANES) {
    atari_strip old = strip_load(row);
    atari_strip pixels = strip_choose(shown.mask[2], chunk, colours[2], colours[3]);
    pixels = strip_choose(shown.mask[1], chunk, colours[1], pixels);
    pixels = strip_choose(shown.mask[0], chunk, colours[0], pixels);
    if (chunk == 0) pixels &= ~black;
    if (!is_whole) pixels = strip_choose(range, chunk, pixels, old);
    changes |= pixels ^ old;
    strip_store(row, pixels);
  }
  *beam->row_changed |= strips_meet(changes, changes);
}

ATARI_INLINE void repeat_row(atari_beam* beam) {
  uint8_t* row = beam->row;
  atari_strip changes = {0};
#pragma GCC unroll 5
  for (int chunk = 0; chunk < ATARI_CHUNKS; chunk++, row += ATARI_LANES) {
    atari_strip above = strip_load(row - ATARI_WIDTH);
    changes |= above ^ strip_load(row);
    strip_store(row, above);
  }
  *beam->row_changed |= strips_meet(changes, changes);
}

static void paint_part(atari_beam* beam, int32_t to) {
  paint_range(beam, to, false);
}

// Paints what has been drawn, before a change that strips do not record.
ATARI_INLINE void paint(atari_beam* beam, int32_t to) {
  if (beam->row && to > beam->painted) paint_part(beam, to);
}

//-------------------------------------------- spill ----------------------------------------------

// ALE draws four pixels at once when these are the active objects and none of them is there.
static bool draws_in_fours(const atari_tia* tia, unsigned active) {
  enum { P0 = 1 << TIA_P0, P1 = 1 << TIA_P1, M0 = 1 << TIA_M0, M1 = 1 << TIA_M1 };
  enum { BL = 1 << TIA_BL, PF = 1 << TIA_PF };
  if (active == (PF | P0) || active == (PF | P1) || active == (PF | BL)) {
    return !(tia->ctrlpf & TIA_SCORE);
  }
  return __builtin_popcount(active) == 1 || active == (P0 | P1) || active == (M0 | M1) ||
         active == (BL | M0) || active == (BL | M1) || active == (BL | P1);
}

// ALE paints a little past the clocks `from` to `to` that it was asked for. That shows only on the
// line where a frame stops.
static void spill(atari_beam* beam, int32_t from, int32_t to) {
  int32_t group = to & ~3;
  unsigned active = active_objects(&beam->tia);
  if (to > ATARI_HBLANK_CLOCKS && group != to && group >= from && !beam->tia.is_blanking &&
      draws_in_fours(&beam->tia, active)) {
    atari_strip covered = {0};
    for (int object = 0; object < TIA_PF; object++) {
      if (active >> object & 1) covered |= beam->cover[object];
    }
    uint8_t* pixels = beam->row + group - ATARI_HBLANK_CLOCKS;
    if (!strips_meet(covered, strip_between(beam, group, group + 4))) memset(pixels, *pixels, 4);
  }

  if (beam->has_bar && from < TIA_BAR_END) {
    int32_t first = from > ATARI_HBLANK_CLOCKS ? from - ATARI_HBLANK_CLOCKS : 0;
    int32_t end = to <= ATARI_HBLANK_CLOCKS ? TIA_BAR_END - to : 8;
    memset(beam->row + first, 0, (size_t)(end - first));
  }
  *beam->row_changed = 1;
}

#endif  // SHOAL_ENVS_ATARI_CONSOLE_TIA_LINE_H_
