// The TIA's replay: register writes, and the beam's advance from scanline to scanline. Compiled
// once per instruction set.

#include "envs/atari/console/tia.h"

#include "envs/atari/console/tia_line.h"

enum {
  PAST_THE_PICTURE = 1 << 30,  // a time after every access
  NO_ROW = ATARI_MAX_HEIGHT,
  NEVER_REDUNDANT = 0x100,  // a `redundant_value` that no byte equals
};

//------------------------------------------- objects ---------------------------------------------

// Returns the beam's colour clock within its scanline.
ATARI_INLINE int32_t beam_clock(const atari_beam* beam) {
  return beam->tia.drawn - beam->line_start;
}

// Records that this scanline may differ from the one above and the one below.
ATARI_INLINE void note_change(atari_beam* beam) {
  beam->changed = beam->tia.drawn;
}

// If `must`, stops the next write to a register from being dropped as redundant.
ATARI_INLINE void force_next_write(atari_beam* beam, int address, bool must) {
  beam->filters[address].redundant_value |= must * NEVER_REDUNDANT;
}

// Replaces an object's line mask, from the beam's position onwards.
ATARI_INLINE void set_shape(atari_beam* beam, int object, atari_vec shape) {
  atari_vec ahead = mask_from(&beam->picture->tables, beam_clock(beam));
  beam->line[object] ^= (beam->line[object] ^ shape) & ahead;
  beam->shape[object] = shape;
  note_change(beam);
}

// Updates an object's mask after a change in whether it is enabled, or in a player's graphics.
ATARI_INLINE void update_visibility(atari_beam* beam, int object) {
  atari_vec lit = vec_splat((uint8_t)-is_active(&beam->tia, object));
  if (object <= TIA_P1) {
    lit = ~vec_is_zero(vec_splat(graphics_of(&beam->tia, object)) & beam->graphics_bit[object]);
  }
  set_shape(beam, object, beam->cover[object] & lit);
}

// Updates an object's masks after a change in its position, size or copies.
ATARI_INLINE void update_coverage(atari_beam* beam, int object) {
  const atari_tia* tia = &beam->tia;
  const atari_tia_tables* tables = &beam->picture->tables;
  unsigned position = tia->position[object];
  unsigned nusiz = object == TIA_BL ? tia->ctrlpf & 0x30 : tia->nusiz[object & 1];
  unsigned size = nusiz >> 4 & 3;
  if (object <= TIA_P1) {
    beam->cover[object] =
        mask_at(tables->player[nusiz & 7][tia->hides_first_copy[object]], position);
    beam->graphics_bit[object] =
        mask_at(tables->graphics_bit[nusiz & 7][tia->is_reflected[object]], position);
  } else if (object == TIA_M0 && tia->star_shape) {
    beam->cover[object] = mask_at(tables->missile[nusiz & 7][size | 1], position);
    if (tia->star_shape == 2) beam->cover[object] = vec_splat(0);
  } else {
    beam->cover[object] = mask_at(tables->missile[nusiz & 7][size], position);
  }
  update_visibility(beam, object);
}

// Returns the line mask of register PF0, PF1 or PF2, by `index`, when it holds `value`.
ATARI_INLINE atari_vec playfield_part(const atari_beam* beam, int index, unsigned value) {
  const atari_tia_tables* tables = &beam->picture->tables;
  return tables->playfield[beam->tia.mirrors_playfield][index][0][value & 15] |
         tables->playfield[beam->tia.mirrors_playfield][index][1][value >> 4];
}

static void update_playfield(atari_beam* beam) {
  const uint8_t* bytes = beam->tia.playfield;
  set_shape(beam, TIA_PF,
            playfield_part(beam, 0, bytes[0]) | playfield_part(beam, 1, bytes[1]) |
                playfield_part(beam, 2, bytes[2]));
}

ATARI_INLINE void update_all_coverage(atari_beam* beam) {
#pragma GCC unroll 5
  for (int object = 0; object < TIA_PF; object++) update_coverage(beam, object);
}

// Returns a position moved `right` by up to 160 pixels, wrapping around the screen.
ATARI_INLINE uint8_t moved(unsigned position, unsigned right) {
  unsigned sum = position + right;
  return (uint8_t)(sum >= ATARI_WIDTH ? sum - ATARI_WIDTH : sum);
}

//-------------------------------------------- lines ----------------------------------------------

// Returns whether this scanline's pixels depend on the time of each access. They do with score mode
// and priority both set, and on the scanline where overdraw shows.
static bool paints_eagerly(const atari_beam* beam) {
  bool has_both_styles = (~beam->tia.ctrlpf & (TIA_SCORE | TIA_PRIORITY)) == 0;
  return beam->row && (has_both_styles || beam->line_start == beam->overdraw_line);
}

// Moves the beam to the scanline that begins at time `start`. It is painted if `row_index` is on
// the screen.
ATARI_INLINE void enter_line(atari_beam* beam, int32_t start, uint32_t row_index) {
  beam->tia.drawn = beam->line_start = start;
  beam->line_end = start + ATARI_LINE_CLOCKS;
  beam->collided = beam->painted = ATARI_HBLANK_CLOCKS;
  if (!beam->screen) return;

  beam->row_index = row_index;
  beam->row = NULL;
  if (row_index < (uint32_t)beam->picture->height) {
    beam->row = beam->screen + (size_t)row_index * ATARI_WIDTH;
    beam->row_changed = beam->changed_rows + row_index;
  }
  beam->paints_eagerly = paints_eagerly(beam);
}

// Parks the beam past every access. Writes then change registers, but draw nothing.
static void leave_picture(atari_beam* beam) {
  enter_line(beam, PAST_THE_PICTURE, NO_ROW);
}

// Applies what changes between two scanlines: the playfield latches its mirroring, players get
// their first copy back, and the starfield moves.
static void update_between_lines(atari_beam* beam) {
  static const uint8_t star_drift[4] = {18, 33, 0, 17};
  atari_tia* tia = &beam->tia;
  if (tia->mirrors_playfield != (tia->ctrlpf & TIA_MIRROR)) {
    tia->mirrors_playfield ^= 1;
    update_playfield(beam);
  }
  tia->hides_first_copy[0] = tia->hides_first_copy[1] = 0;
  update_coverage(beam, TIA_P0);
  update_coverage(beam, TIA_P1);
  if (tia->has_stars) {
    tia->star_phase = (tia->star_phase + 1) & 3;
    tia->star_shape = tia->star_phase == 3 ? 0 : tia->star_phase;
    tia->position[TIA_M0] = moved(tia->position[TIA_M0], ATARI_WIDTH - star_drift[tia->star_phase]);
    update_coverage(beam, TIA_M0);
    force_next_write(beam, TIA_NUSIZ0, true);
  }
}

// Completes the scanline's pixels and collisions, and resets the line masks for the next.
ATARI_INLINE void finish_line(atari_beam* beam) {
  // with no change since the pixels of the scanline above began, this one repeats it
  bool is_repeat = beam->changed <= beam->line_start - ATARI_WIDTH;
  if (beam->row && beam->painted != ATARI_HBLANK_CLOCKS) {
    paint(beam, ATARI_LINE_CLOCKS);
  } else if (beam->row && is_repeat && beam->has_bar == beam->had_bar) {
    repeat_row(beam);
  } else if (beam->row) {
    paint_range(beam, ATARI_LINE_CLOCKS, true);
  }
  if (is_repeat) return;

  collide_in(beam, mask_from(&beam->picture->tables, beam->collided));
#pragma GCC unroll 6
  for (int object = 0; object < TIA_NUM_OBJECTS; object++) beam->line[object] = beam->shape[object];
}

ATARI_INLINE void next_line(atari_beam* beam) {
  finish_line(beam);
  beam->had_bar = beam->has_bar;
  beam->has_bar = beam->next_has_bar;
  beam->next_has_bar = false;
  if (beam->line_end == beam->picture_end) {
    leave_picture(beam);
    return;
  }

  const atari_tia* tia = &beam->tia;
  enter_line(beam, beam->line_end, beam->row_index + 1);
  if (tia->hides_first_copy[0] | tia->hides_first_copy[1] | tia->has_stars |
      ((tia->ctrlpf & TIA_MIRROR) ^ tia->mirrors_playfield)) {
    update_between_lines(beam);
  }
}

// Completes every scanline that ends before `time`.
ATARI_INLINE void cross_lines(atari_beam* beam, int32_t time) {
  if (beam->line_start == beam->line_end) {  // an empty scanline: `begin` deferred the start
    enter_line(beam, 0, 0);
    note_change(beam);
  }
  while (time > beam->line_end) next_line(beam);
}

static void paint_eagerly(atari_beam* beam, int32_t time) {
  if (!beam->row || time <= beam->tia.drawn) return;
  paint(beam, time - beam->line_start);
  if (beam->line_start == beam->overdraw_line)
    overdraw(beam, beam_clock(beam), time - beam->line_start);
}

// Advances the beam to `time`. The beam never goes back, and leaves a scanline only for a time
// strictly past its end.
ATARI_INLINE void catch_up(atari_beam* beam, int32_t time) {
  if (time > beam->line_end) cross_lines(beam, time);
  if (__builtin_expect(beam->paints_eagerly, false)) paint_eagerly(beam, time);
  beam->tia.drawn = time > beam->tia.drawn ? time : beam->tia.drawn;
}

// catch_up for rare paths, kept out of line so that the replay loop stays small.
__attribute__((noinline)) static void catch_up_out_of_line(atari_beam* beam, int32_t time) {
  catch_up(beam, time);
}

//------------------------------------------ registers --------------------------------------------

ATARI_INLINE void set_blanking(atari_beam* beam, uint8_t is_blanking) {
  collide(beam, beam_clock(beam));
  paint(beam, beam_clock(beam));
  beam->tia.is_blanking = is_blanking;
  note_change(beam);
}

// Writes NUSIZ0 or NUSIZ1.
ATARI_INLINE void set_sizes(atari_beam* beam, int player, uint8_t value) {
  beam->tia.nusiz[player] = value;
  beam->tia.hides_first_copy[player] = 0;
  if (player == 0) beam->tia.star_shape = 0;
  update_coverage(beam, player);
  update_coverage(beam, TIA_M0 + player);
}

ATARI_INLINE void set_colour(atari_beam* beam, unsigned index, uint8_t value) {
  paint(beam, beam_clock(beam));
  beam->tia.colours[index] = value;
  if (beam->screen) note_change(beam);
}

// Writes CTRLPF.
ATARI_INLINE void set_control(atari_beam* beam, uint8_t value, uint32_t cycle) {
  atari_tia* tia = &beam->tia;
  bool restyles = (tia->ctrlpf ^ value) & (TIA_SCORE | TIA_PRIORITY);
  if (restyles) paint(beam, beam_clock(beam));
  tia->ctrlpf = value;
  if (restyles) beam->paints_eagerly = paints_eagerly(beam);
  update_coverage(beam, TIA_BL);

  // mirroring can change only before the beam reaches the right half
  if (tia->mirrors_playfield != (value & TIA_MIRROR) && cycle % ATARI_LINE_CYCLES < 49) {
    tia->mirrors_playfield ^= 1;
    update_playfield(beam);
  }
  force_next_write(beam, TIA_CTRLPF, tia->mirrors_playfield != (value & TIA_MIRROR));
}

ATARI_INLINE void set_playfield(atari_beam* beam, int index, uint8_t value) {
  atari_vec flips = playfield_part(beam, index, beam->tia.playfield[index] ^ value);
  beam->tia.playfield[index] = value;
  set_shape(beam, TIA_PF, beam->shape[TIA_PF] ^ flips);
}

// Writes GRP0 or GRP1. That also copies the other player's graphics to their delayed register, and
// GRP1 does the same for the ball's enable bit.
ATARI_INLINE void set_graphics(atari_beam* beam, int player, uint8_t value) {
  atari_tia* tia = &beam->tia;
  force_next_write(beam, TIA_GRP0 + !player, tia->graphics[player][0] != value);
  tia->graphics[player][0] = value;
  tia->graphics[!player][1] = tia->graphics[!player][0];
  if (!tia->is_delayed[player]) update_visibility(beam, player);
  if (tia->is_delayed[!player]) update_visibility(beam, !player);
  if (player == 1) {
    tia->ball_enabled[1] = tia->ball_enabled[0];
    if (tia->is_delayed[2]) update_visibility(beam, TIA_BL);
  }
}

// Strobes RESP0 or RESP1, which moves the player to the beam.
ATARI_INLINE void reset_player(atari_beam* beam, int player, uint32_t cycle) {
  atari_tia* tia = &beam->tia;
  unsigned clock = cycle % ATARI_LINE_CYCLES * 3;
  uint8_t position = clock < ATARI_HBLANK_CLOCKS ? 3 : moved(clock - ATARI_HBLANK_CLOCKS, 5);
  unsigned distance = moved(position, ATARI_WIDTH - tia->position[player]);
  unsigned where = beam->picture->tables.player_reset[tia->nusiz[player] & 7][distance];
  if (where == TIA_RESET_INSIDE_COPY) catch_up_out_of_line(beam, (int32_t)cycle * 3 + 11);
  force_next_write(beam, TIA_NUSIZ0 + player, true);
  tia->position[player] = position;
  tia->hides_first_copy[player] = where != TIA_RESET_BEFORE_COPY;
  update_coverage(beam, player);
}

// Strobes RESM0, RESM1 or RESBL, which moves a missile or the ball to the beam.
ATARI_INLINE void reset_missile_or_ball(atari_beam* beam, int object, uint32_t cycle) {
  // ALE's special cases for particular games, which it applies to every game
  static const struct {
    uint8_t object, cycles_after_hmove, clock, position;
  } patches[] = {{TIA_M0, 20, 69, 8}, {TIA_M1, 3, 18, 3},   {TIA_BL, 3, 18, 3},  {TIA_BL, 6, 27, 5},
                 {TIA_BL, 7, 30, 6},  {TIA_BL, 18, 60, 10}, {TIA_BL, 18, 69, 10}};
  atari_tia* tia = &beam->tia;
  unsigned clock = cycle % ATARI_LINE_CYCLES * 3;
  tia->position[object] = clock < ATARI_HBLANK_CLOCKS ? 2 : moved(clock - ATARI_HBLANK_CLOCKS, 4);
#pragma GCC unroll 7
  for (size_t i = 0; i < sizeof patches / sizeof *patches; i++) {
    if (patches[i].object == object && patches[i].clock == clock &&
        patches[i].cycles_after_hmove == cycle - (uint32_t)tia->hmove_cycle) {
      tia->position[object] = patches[i].position;
    }
  }
  if (object == TIA_M0) tia->star_shape = 0;
  update_coverage(beam, object);
}

// Writes RESMP0 or RESMP1. A missile that is unlocked starts from the middle of its player.
ATARI_INLINE void lock_missile(atari_beam* beam, int player, uint8_t is_locked) {
  atari_tia* tia = &beam->tia;
  if (tia->missile_locked[player] && !is_locked) {
    unsigned middle = 4 * (unsigned)atari_player_scale(tia->nusiz[player]);
    tia->position[TIA_M0 + player] = moved(tia->position[player], middle);
    if (player == 0) tia->star_shape = 0;
  }
  tia->missile_locked[player] = is_locked;
  update_coverage(beam, TIA_M0 + player);
}

// Writes an HM register. Changing HMM0 from 7 to 6, 21 cycles after HMOVE, starts the starfield.
ATARI_INLINE void set_motion(atari_beam* beam, unsigned object, unsigned value, uint32_t cycle) {
  atari_tia* tia = &beam->tia;
  unsigned shift = 4 * object;
  if (cycle - (uint32_t)tia->hmove_cycle == 21 && object == TIA_M0 && value >> 4 == 6 &&
      (tia->motions >> shift & 15) == 7) {
    tia->has_stars = 1;
    tia->star_phase = 0;
  }
  tia->motions = (tia->motions & ~(15U << shift)) | value >> 4 << shift;
  force_next_write(beam, TIA_HMCLR, true);
}

// Strobes HMCLR.
ATARI_INLINE void clear_motions(atari_beam* beam) {
  beam->tia.motions = 0;
  for (int object = 0; object < TIA_PF; object++)
    beam->filters[TIA_HMP0 + object].redundant_value = 0;
}

ATARI_INLINE void enable_ball(atari_beam* beam, uint8_t is_enabled) {
  beam->tia.ball_enabled[0] = is_enabled;
  force_next_write(beam, TIA_GRP1, true);
  update_visibility(beam, TIA_BL);
}

// Strobes HMOVE, which moves every object by its HM register. Early in a scanline it also extends
// the horizontal blank by eight pixels, which shows as a black bar.
ATARI_INLINE void move_objects(atari_beam* beam, uint32_t cycle) {
  atari_tia* tia = &beam->tia;
  unsigned phase = cycle % ATARI_LINE_CYCLES;
  if (beam->picture->has_hmove_bars && (phase <= 20 || phase == ATARI_LINE_CYCLES - 1)) {
    if (beam_clock(beam) >= TIA_BAR_END) {
      beam->next_has_bar = true;
    } else {
      paint(beam, beam_clock(beam));
      beam->has_bar = true;
      if (beam_clock(beam) > ATARI_HBLANK_CLOCKS) note_change(beam);  // only part of a bar
    }
  }
  tia->hmove_cycle = (int32_t)cycle;
  tia->has_stars = 0;

  // many games strobe HMOVE on every scanline with no motion, just to keep the bar unbroken
  const uint8_t* motion = beam->picture->tables.motion[phase];
  if (!(tia->motions | motion[0] | tia->hides_first_copy[0] | tia->hides_first_copy[1] |
        tia->star_shape)) {
    return;
  }
  tia->hides_first_copy[0] = tia->hides_first_copy[1] = tia->star_shape = 0;
#pragma GCC unroll 5
  for (int object = 0; object < TIA_PF; object++) {
    tia->position[object] = moved(tia->position[object], motion[tia->motions >> 4 * object & 15]);
  }
  update_all_coverage(beam);
}

ATARI_INLINE void clear_collisions(atari_beam* beam) {
  beam->tia.collisions = 0;
  note_change(beam);
  if (beam_clock(beam) > beam->collided) beam->collided = beam_clock(beam);
}

// clang-format off
ATARI_INLINE void write(atari_beam* beam, unsigned address, uint8_t value, uint32_t cycle) {
  atari_tia* tia = &beam->tia;
  switch (address) {
    case TIA_VBLANK: set_blanking(beam, value >> 1); break;
    case TIA_NUSIZ0: set_sizes(beam, 0, value); break;
    case TIA_NUSIZ1: set_sizes(beam, 1, value); break;
    case TIA_COLUP0: case TIA_COLUP1: case TIA_COLUPF: case TIA_COLUBK:
      set_colour(beam, address - TIA_COLUP0, value); break;
    case TIA_CTRLPF: set_control(beam, value, cycle); break;
    case TIA_REFP0:  tia->is_reflected[0] = value >> 3; update_coverage(beam, TIA_P0); break;
    case TIA_REFP1:  tia->is_reflected[1] = value >> 3; update_coverage(beam, TIA_P1); break;
    case TIA_PF0:    set_playfield(beam, 0, value); break;
    case TIA_PF1:    set_playfield(beam, 1, value); break;
    case TIA_PF2:    set_playfield(beam, 2, value); break;
    case TIA_RESP0:  reset_player(beam, 0, cycle); break;
    case TIA_RESP1:  reset_player(beam, 1, cycle); break;
    case TIA_RESM0:  reset_missile_or_ball(beam, TIA_M0, cycle); break;
    case TIA_RESM1:  reset_missile_or_ball(beam, TIA_M1, cycle); break;
    case TIA_RESBL:  reset_missile_or_ball(beam, TIA_BL, cycle); break;
    case TIA_GRP0:   set_graphics(beam, 0, value); break;
    case TIA_GRP1:   set_graphics(beam, 1, value); break;
    case TIA_ENAM0:  tia->missile_enabled[0] = value >> 1; update_visibility(beam, TIA_M0); break;
    case TIA_ENAM1:  tia->missile_enabled[1] = value >> 1; update_visibility(beam, TIA_M1); break;
    case TIA_ENABL:  enable_ball(beam, value >> 1); break;
    case TIA_HMP0: case TIA_HMP1: case TIA_HMM0: case TIA_HMM1: case TIA_HMBL:
      set_motion(beam, address - TIA_HMP0, value, cycle); break;
    case TIA_VDELP0: tia->is_delayed[0] = value; update_visibility(beam, TIA_P0); break;
    case TIA_VDELP1: tia->is_delayed[1] = value; update_visibility(beam, TIA_P1); break;
    case TIA_VDELBL: tia->is_delayed[2] = value; update_visibility(beam, TIA_BL); break;
    case TIA_RESMP0: lock_missile(beam, 0, value >> 1); break;
    case TIA_RESMP1: lock_missile(beam, 1, value >> 1); break;
    case TIA_HMOVE:  move_objects(beam, cycle); break;
    case TIA_HMCLR:  clear_motions(beam); break;
    case TIA_CXCLR:  clear_collisions(beam); break;
    default: break;
  }
}
// clang-format on

//------------------------------------------- replays ---------------------------------------------

// How a write to one register takes effect.
typedef struct register_info {
  uint8_t bits;       // the bits of the value that the register uses
  uint8_t delay;      // in colour clocks
  uint8_t rounding;   // low bits cleared from the delayed time, to align it with a playfield cell
  uint8_t is_strobe;  // the write acts whatever its value, so it is never redundant
} register_info;

// By address. A register that is left out has no delay, and its value is ignored.
// clang-format off
static const register_info registers[TIA_UNFILTERED] = {
  [TIA_VBLANK] = {0x02, 1},   [TIA_NUSIZ0] = {0x37, 8},   [TIA_NUSIZ1] = {0x37, 8},
  [TIA_COLUP0] = {0xFE},      [TIA_COLUP1] = {0xFE},      [TIA_COLUPF] = {0xFE},
  [TIA_COLUBK] = {0xFE},      [TIA_CTRLPF] = {0x37},      [TIA_REFP0] = {0x08, 1},
  [TIA_REFP1] = {0x08, 1},    [TIA_PF0] = {0xF0, 5, 3},   [TIA_PF1] = {0xFF, 5, 3},
  [TIA_PF2] = {0xFF, 5, 3},   [TIA_RESP0] = {0, 0, 0, 1}, [TIA_RESP1] = {0, 0, 0, 1},
  [TIA_RESM0] = {0, 8, 0, 1}, [TIA_RESM1] = {0, 8, 0, 1}, [TIA_RESBL] = {0, 0, 0, 1},
  [TIA_GRP0] = {0xFF, 1},     [TIA_GRP1] = {0xFF, 1},     [TIA_ENAM0] = {0x02},
  [TIA_ENAM1] = {0x02},       [TIA_ENABL] = {0x02},       [TIA_HMP0] = {0xF0},
  [TIA_HMP1] = {0xF0},        [TIA_HMM0] = {0xF0},        [TIA_HMM1] = {0xF0},
  [TIA_HMBL] = {0xF0},        [TIA_VDELP0] = {0x01},      [TIA_VDELP1] = {0x01},
  [TIA_VDELBL] = {0x01},      [TIA_RESMP0] = {0x02},      [TIA_RESMP1] = {0x02},
  [TIA_HMOVE] = {0, 0, 0, 1}, [TIA_CXCLR] = {0, 0, 0, 1},
};
// clang-format on

// Returns the time, in colour clocks, at which an access takes effect.
ATARI_INLINE int32_t time_of(atari_access access) {
  const register_info* own = &registers[(access >> 8) % TIA_UNFILTERED];
  return (int32_t)(((access >> 16) * 3 + own->delay) & ~(uint32_t)own->rounding);
}

static void replay(atari_beam* restrict beam, const atari_access* first, const atari_access* end) {
  if (first == end) return;
  unsigned never_redundant = beam->overdraw_line == INT32_MAX ? 0 : NEVER_REDUNDANT;
  for (const atari_access* next = first; next < end; next++) {
    // skip redundant writes, which most are; the beam need not even move, unless it might overdraw
    atari_access access = *next;
    const atari_write_filter* filter = &beam->filters[access >> 8 & 0xFF];
    unsigned value = access & filter->bits;
    if (value == filter->redundant_value) continue;

    unsigned address = (access >> 8) % TIA_UNFILTERED;
    beam->filters[address].redundant_value = value | registers[address].is_strobe | never_redundant;
    catch_up(beam, time_of(access));
    write(beam, address, (uint8_t)value, access >> 16);
  }
  // the last access advances the beam even if it was skipped
  int32_t last_time = time_of(end[-1]);
  if (last_time > beam->line_end) catch_up_out_of_line(beam, last_time);
  if (last_time > beam->tia.drawn) beam->tia.drawn = last_time;
  collide(beam, beam_clock(beam));
}

// Forces into range the fields that index tables, since loaded state may be arbitrary bytes.
static void sanitize(atari_tia* tia) {
  for (int object = 0; object < TIA_PF; object++) tia->position[object] %= ATARI_WIDTH;
  for (int i = 0; i < 3; i++) tia->is_delayed[i] &= 1;
  for (int player = 0; player < 2; player++) {
    tia->is_reflected[player] &= 1;
    tia->hides_first_copy[player] &= 1;
  }
  tia->mirrors_playfield &= 1;
}

static void begin(atari_beam* beam) {
  atari_tia* tia = &beam->tia;
  sanitize(tia);
  int32_t drawn = tia->drawn;
  int32_t start = atari_picture_start(beam->picture);
  beam->row = NULL;
  beam->paints_eagerly = false;

  beam->picture_end = atari_picture_end(beam->picture);
  for (int i = 0; i < 2 * TIA_UNFILTERED; i++) {
    beam->filters[i] = (atari_write_filter){registers[i % TIA_UNFILTERED].bits, NEVER_REDUNDANT};
  }

  // find the beam's scanline: a suspended frame may resume anywhere
  if (drawn >= beam->picture_end) {
    leave_picture(beam);
  } else if (drawn < start && tia->starts_at_line_0) {
    // nothing is drawn until the usual first line is reached, and then everything above it
    leave_picture(beam);
    tia->drawn = beam->line_start = beam->line_end = start - 1;
  } else if (drawn <= start && !tia->starts_at_line_0) {
    enter_line(beam, start, 0);
  } else {
    int32_t line = (drawn - 1) / ATARI_LINE_CLOCKS;
    int32_t row = tia->starts_at_line_0 ? line : line - beam->picture->first_line;
    enter_line(beam, line * ATARI_LINE_CLOCKS, (uint32_t)row);
    tia->drawn = drawn;
    if (beam_clock(beam) > beam->painted) beam->collided = beam->painted = beam_clock(beam);
  }

  bool is_past_bar = beam_clock(beam) >= TIA_BAR_END;
  beam->has_bar = tia->wants_hmove_bar && !is_past_bar;
  beam->next_has_bar = tia->wants_hmove_bar && is_past_bar;
  memset(beam->line, 0, sizeof beam->line);
  update_all_coverage(beam);
  update_playfield(beam);
}

static void finish(atari_beam* beam) {
  paint(beam, beam_clock(beam));
  atari_tia* tia = &beam->tia;
  tia->wants_hmove_bar = beam_clock(beam) >= TIA_BAR_END ? beam->next_has_bar : beam->has_bar;
  if (tia->drawn > beam->picture_end) tia->drawn = beam->picture_end;
}

const atari_tia_chip SHOAL_VARIANT(shoal_tia) = {begin, replay, finish};
