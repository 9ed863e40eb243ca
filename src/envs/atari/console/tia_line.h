// Collisions and pixels, computed from the line masks of one scanline. Only tia.c includes this.
//
// Both are computed as late as possible, normally once for the whole scanline. Clocks here count
// from the start of the scanline.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_TIA_LINE_H_
#define SHOAL_ENVS_ATARI_CONSOLE_TIA_LINE_H_

#include "envs/atari/console/tia.h"

enum { TIA_MIRROR = 1, TIA_SCORE = 2, TIA_PRIORITY = 4 };  // in CTRLPF
enum { TIA_BAR_END = ATARI_HBLANK_CLOCKS + 8 };

// Returns the mask of the pixels from clock `from` up to clock `to`.
ATARI_INLINE atari_vec mask_between(const atari_beam* beam, int32_t from, int32_t to) {
  return mask_from(&beam->picture->tables, from) & ~mask_from(&beam->picture->tables, to);
}

// Returns the graphics that a player shows: the delayed copy if VDEL is set.
ATARI_INLINE uint8_t graphics_of(const atari_tia* tia, int player) {
  return tia->graphics[player][tia->is_delayed[player]];
}

// Returns whether a movable object is enabled, or for a player, has any graphics bit set.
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

// Sets the latch of each pair of objects that overlap within `range`.
static void latch_collisions(atari_beam* beam, atari_vec range) {
  // the objects behind bits 6 and 7 of each collision register; the unused bit pairs BL with BL
  static const uint8_t pairs[16][2] = {
      {TIA_M0, TIA_P0}, {TIA_M0, TIA_P1}, {TIA_M1, TIA_P1}, {TIA_M1, TIA_P0},
      {TIA_P0, TIA_BL}, {TIA_P0, TIA_PF}, {TIA_P1, TIA_BL}, {TIA_P1, TIA_PF},
      {TIA_M0, TIA_BL}, {TIA_M0, TIA_PF}, {TIA_M1, TIA_BL}, {TIA_M1, TIA_PF},
      {TIA_BL, TIA_BL}, {TIA_BL, TIA_PF}, {TIA_M0, TIA_M1}, {TIA_P0, TIA_P1}};
  unsigned hits = 0;
#pragma GCC unroll 16
  for (int bit = 0; bit < 16; bit++) {
    if (pairs[bit][0] == pairs[bit][1]) continue;
    hits |= (unsigned)vec_intersects(beam->line[pairs[bit][0]] & range, beam->line[pairs[bit][1]])
            << bit;
  }
  beam->tia.collisions |= hits;
}

// Latches the collisions within `range`, after a quick test for any overlap at all.
ATARI_INLINE void collide_in(atari_beam* beam, atari_vec range) {
  // on most lines no two objects overlap
  atari_vec seen = beam->line[0];
  atari_vec overlap = {0};
#pragma GCC unroll 6
  for (int object = 1; object < TIA_NUM_OBJECTS; object++) {
    overlap |= seen & beam->line[object];
    seen |= beam->line[object];
  }
  if (vec_intersects(overlap, range) && !beam->tia.is_blanking) latch_collisions(beam, range);
}

// Latches the collisions up to clock `to`.
ATARI_INLINE void collide(atari_beam* beam, int32_t to) {
  if (to <= beam->collided) return;
  collide_in(beam, mask_between(beam, beam->collided, to));
  beam->collided = to;
}

//------------------------------------------- pixels ----------------------------------------------

// The pixels that may take each colour. Where masks overlap, the lower index wins.
typedef struct layers {
  atari_vec mask[3];  // COLUP0, COLUP1 and COLUPF
} layers;

// Applies CTRLPF's priority and score modes. Priority puts the playfield and the ball in front.
// Score mode draws each half of the playfield in one player's colour.
ATARI_INLINE layers resolve_priorities(const atari_beam* beam) {
  const atari_vec* line = beam->line;
  layers shown = {
      {line[TIA_P0] | line[TIA_M0], line[TIA_P1] | line[TIA_M1], line[TIA_PF] | line[TIA_BL]}};
  unsigned style = beam->tia.ctrlpf & (TIA_SCORE | TIA_PRIORITY);
  if (!style) return shown;

  // with both bits set, ALE uses the score colours only while the playfield is alone
  if (style == TIA_SCORE ||
      (style == (TIA_SCORE | TIA_PRIORITY) && active_objects(&beam->tia) == 1 << TIA_PF)) {
    atari_vec right = mask_from(&beam->picture->tables, ATARI_LINE_CLOCKS - ATARI_WIDTH / 2);
    shown.mask[0] |= line[TIA_PF] & ~right;
    shown.mask[1] |= line[TIA_PF] & right;
  } else {
    shown.mask[0] &= ~shown.mask[2];
    shown.mask[1] &= ~shown.mask[2];
  }
  return shown;
}

// Paints up to clock `to`, and notes whether the row changed. `beam->row` must not be NULL.
// `is_whole` promises that the range is the whole scanline, which saves a blend.
ATARI_INLINE void paint_range(atari_beam* beam, int32_t to, bool is_whole) {
  static const atari_vec bar = {255, 255, 255, 255, 255, 255, 255, 255};
  const atari_tia* tia = &beam->tia;
  atari_vec range = mask_between(beam, beam->painted, to);
  beam->painted = to;

  layers shown = resolve_priorities(beam);
  atari_vec black = bar & vec_splat((uint8_t)-beam->has_bar);
  atari_vec colours[4];
#pragma GCC unroll 4
  for (int i = 0; i < 4; i++) colours[i] = vec_splat(tia->colours[i]);
  if (__builtin_expect(tia->has_lost_colour | tia->is_blanking, false)) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
      colours[i] = vec_splat(tia->is_blanking ? 0 : tia->colours[i] | tia->has_lost_colour);
    }
  }

  uint8_t* row = beam->row;
  atari_vec changes = {0};
#pragma GCC unroll 5
  for (int chunk = 0; chunk < ATARI_CHUNKS; chunk++, row += ATARI_LANES) {
    atari_vec old = vec_load(row);
    atari_vec pixels = vec_blend(shown.mask[2], chunk, colours[2], colours[3]);
    pixels = vec_blend(shown.mask[1], chunk, colours[1], pixels);
    pixels = vec_blend(shown.mask[0], chunk, colours[0], pixels);
    if (chunk == 0) pixels &= ~black;
    if (!is_whole) pixels = vec_blend(range, chunk, pixels, old);
    changes |= pixels ^ old;
    vec_store(row, pixels);
  }
  *beam->row_changed |= vec_intersects(changes, changes);
}

// Paints a scanline by copying the row above.
ATARI_INLINE void repeat_row(atari_beam* beam) {
  uint8_t* row = beam->row;
  atari_vec changes = {0};
#pragma GCC unroll 5
  for (int chunk = 0; chunk < ATARI_CHUNKS; chunk++, row += ATARI_LANES) {
    atari_vec above = vec_load(row - ATARI_WIDTH);
    changes |= above ^ vec_load(row);
    vec_store(row, above);
  }
  *beam->row_changed |= vec_intersects(changes, changes);
}

static void paint_part(atari_beam* beam, int32_t to) {
  paint_range(beam, to, false);
}

// Paints up to clock `to`. Call it before any change that line masks do not record, such as a new
// colour.
ATARI_INLINE void paint(atari_beam* beam, int32_t to) {
  if (beam->row && to > beam->painted) paint_part(beam, to);
}

//-------------------------------------------- overdraw -------------------------------------------

// Returns whether ALE paints four pixels at a time with these objects active. It does so wherever
// no movable object covers the four.
static bool draws_in_fours(const atari_tia* tia, unsigned active) {
  enum { P0 = 1 << TIA_P0, P1 = 1 << TIA_P1, M0 = 1 << TIA_M0, M1 = 1 << TIA_M1 };
  enum { BL = 1 << TIA_BL, PF = 1 << TIA_PF };
  if (active == (PF | P0) || active == (PF | P1) || active == (PF | BL)) {
    return !(tia->ctrlpf & TIA_SCORE);
  }
  return __builtin_popcount(active) == 1 || active == (P0 | P1) || active == (M0 | M1) ||
         active == (BL | M0) || active == (BL | M1) || active == (BL | P1);
}

// Reproduces the few pixels that ALE paints past `to` when asked for the clocks `from` to `to`.
// They are normally painted over, and show only on the scanline where a frame stops.
static void overdraw(atari_beam* beam, int32_t from, int32_t to) {
  int32_t group = to & ~3;
  unsigned active = active_objects(&beam->tia);
  if (to > ATARI_HBLANK_CLOCKS && group != to && group >= from && !beam->tia.is_blanking &&
      draws_in_fours(&beam->tia, active)) {
    atari_vec covered = {0};
    for (int object = 0; object < TIA_PF; object++) {
      if (active >> object & 1) covered |= beam->cover[object];
    }
    uint8_t* pixels = beam->row + group - ATARI_HBLANK_CLOCKS;
    if (!vec_intersects(covered, mask_between(beam, group, group + 4))) memset(pixels, *pixels, 4);
  }

  if (beam->has_bar && from < TIA_BAR_END) {
    int32_t first = from > ATARI_HBLANK_CLOCKS ? from - ATARI_HBLANK_CLOCKS : 0;
    int32_t end = to <= ATARI_HBLANK_CLOCKS ? TIA_BAR_END - to : 8;
    memset(beam->row + first, 0, (size_t)(end - first));
  }
  *beam->row_changed = 1;
}

#endif  // SHOAL_ENVS_ATARI_CONSOLE_TIA_LINE_H_
