// The names under which snapshots store the members of the state structs.
//
// Users' snapshots hold these names. A member that is renamed must keep its stored name, with
// PART_AS, and one that changes its meaning needs a new layout version and a migration.

#include "envs/atari/protocols/parts.h"

#include "envs/atari/protocols/model.h"

// The size of each type, in bytes.
enum {
  UINT8 = 1,
  UINT16 = 2,
  INT32 = 4,
  UINT32 = 4,
  FLOAT32 = 4,
  INT64 = 8,
  UINT64 = 8,
  FLOAT64 = 8
};

// clang-format off
#define PART_AS(name, member, type) \
  {name, SHOAL_##type, offsetof(WHOLE, member), sizeof(((WHOLE*)0)->member) / (type)}
#define PART(member, type) PART_AS(#member, member, type)
#define FETCHERS(member, type)                       \
  {"console.cartridge.dpc.fetchers." #member, SHOAL_##type, \
   offsetof(WHOLE, console.cartridge.dpc.fetchers[0].member), 8, sizeof(atari_fetcher)}
// clang-format on

#define WHOLE atari_game_state
static const shoal_part game_state_parts[] = {
    PART(console.ram, UINT8),
    PART(console.now, INT32),
    PART(console.frame_cycle, INT32),
    PART(console.vsync_cycle, INT32),
    PART(console.release_cycle, INT32),
    PART(console.has_vsync, UINT8),
    PART(console.grounds_paddles, UINT8),
    PART(console.screen, UINT8),
    PART(console.is_mid_frame, UINT8),
    PART(console.was_greyed, UINT8),
    PART(console.had_odd_lines, UINT8),
    PART_AS("console.noise.next", console.rng.next, UINT32),
    PART_AS("console.noise.words", console.rng.words, UINT32),
    PART(console.cpu.pc, UINT16),
    PART(console.cpu.nz, UINT16),
    PART(console.cpu.a, UINT8),
    PART(console.cpu.x, UINT8),
    PART(console.cpu.y, UINT8),
    PART(console.cpu.s, UINT8),
    PART(console.cpu.carry, UINT8),
    PART(console.cpu.overflow, UINT8),
    PART(console.cpu.modes, UINT8),
    PART(console.cpu.bus, UINT8),
    PART(console.cpu.is_jammed, UINT8),
    PART(console.riot.last_cycle, INT32),
    PART(console.riot.start, UINT8),
    PART(console.riot.shift, UINT8),
    PART(console.riot.was_read_late, UINT8),
    PART(console.riot.lateness, UINT8),
    PART(console.riot.swacnt, UINT8),
    PART(console.tia.drawn, INT32),
    PART(console.tia.hmove_cycle, INT32),
    PART(console.tia.motions, UINT32),
    PART(console.tia.collisions, UINT16),
    PART(console.tia.position, UINT8),
    PART(console.tia.nusiz, UINT8),
    PART(console.tia.colours, UINT8),
    PART(console.tia.ctrlpf, UINT8),
    PART(console.tia.playfield, UINT8),
    PART(console.tia.graphics, UINT8),
    PART(console.tia.ball_enabled, UINT8),
    PART(console.tia.is_delayed, UINT8),
    PART(console.tia.is_reflected, UINT8),
    PART(console.tia.hides_first_copy, UINT8),
    PART(console.tia.missile_enabled, UINT8),
    PART(console.tia.missile_locked, UINT8),
    PART(console.tia.mirrors_playfield, UINT8),
    PART(console.tia.is_blanking, UINT8),
    PART(console.tia.wants_hmove_bar, UINT8),
    PART(console.tia.has_lost_colour, UINT8),
    PART(console.tia.starts_at_line_0, UINT8),
    PART(console.tia.has_stars, UINT8),
    PART(console.tia.star_phase, UINT8),
    PART(console.tia.star_shape, UINT8),
    PART(console.cartridge.ram, UINT8),
    PART(console.cartridge.slices, UINT8),
    PART(console.cartridge.dpc.music_fraction, FLOAT64),
    PART(console.cartridge.dpc.music_cycle, INT32),
    PART(console.cartridge.dpc.random, UINT8),
    FETCHERS(counter, UINT16),
    FETCHERS(top, UINT8),
    FETCHERS(bottom, UINT8),
    FETCHERS(flag, UINT8),
    FETCHERS(makes_music, UINT8),
    PART_AS("tally.reward", status.reward, INT32),
    PART_AS("tally.is_over", status.is_over, INT32),
    PART_AS("tally.shown_lives", status.shown_lives, INT32),
    PART_AS("tally.score", status.score, INT32),
    PART_AS("tally.lives", status.lives, INT32),
    PART_AS("tally.notes", status.extra, INT32),
    PART(frames, INT64),
    PART(episode_frames, INT32),
    PART(paddle, INT32),
    PART(held_strength, FLOAT32),
    PART(held_action, UINT32),
    PART_AS("luck.next", sticky_rng.next, UINT32),
    PART_AS("luck.words", sticky_rng.words, UINT32),
    {NULL},
};
#undef WHOLE

#define WHOLE atari_episode
static const shoal_part episode_parts[] = {
    PART_AS("numpy.state", numpy_rng.state, UINT64),
    PART_AS("numpy.increment", numpy_rng.increment, UINT64),
    {"spare_bits", SHOAL_UINT64, offsetof(WHOLE, numpy_rng.spare), 1},
    PART_AS("no_ops.next", no_op_rng.next, UINT32),
    PART_AS("no_ops.words", no_op_rng.words, UINT32),
    PART(seeds, UINT32),
    PART(needs_load, UINT32),
    PART(lives, INT32),
    PART(reward, INT32),
    PART(frames, INT32),
    PART(is_first, UINT8),
    PART(has_lost_life, UINT8),
    PART(lives_differ, UINT8),
    PART(stack.newest, UINT32),
    PART(stack.holds_both, UINT32),
    {NULL},
};
#undef WHOLE

shoal_field shoal_atari_game_state_field(void) {
  return (shoal_field){"play", SHOAL_UINT8, {sizeof(atari_game_state)}, .parts = game_state_parts};
}

shoal_field shoal_atari_episode_field(void) {
  return (shoal_field){"episode", SHOAL_UINT8, {sizeof(atari_episode)}, .parts = episode_parts};
}
