// Users' snapshots hold these names. A member that is renamed must keep its old name here, and one
// that changes its meaning needs a new layout version and a migration.

#include "envs/atari/protocols/parts.h"

#include "envs/atari/protocols/model.h"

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
#define PART(member, type) \
  {#member, SHOAL_##type, offsetof(WHOLE, member), sizeof(((WHOLE*)0)->member) / (type)}
#define FETCHERS(member, type)                       \
  {"console.cartridge.dpc.fetchers." #member, SHOAL_##type, \
   offsetof(WHOLE, console.cartridge.dpc.fetchers[0].member), 8, sizeof(atari_fetcher)}
// clang-format on

#define WHOLE atari_play
static const shoal_part play_parts[] = {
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
    PART(console.noise.next, UINT32),
    PART(console.noise.words, UINT32),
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
    PART(tally.reward, INT32),
    PART(tally.is_over, INT32),
    PART(tally.shown_lives, INT32),
    PART(tally.score, INT32),
    PART(tally.lives, INT32),
    PART(tally.notes, INT32),
    PART(frames, INT64),
    PART(episode_frames, INT32),
    PART(paddle, INT32),
    PART(held_strength, FLOAT32),
    PART(held_action, UINT32),
    PART(luck.next, UINT32),
    PART(luck.words, UINT32),
    {NULL},
};
#undef WHOLE

#define WHOLE atari_episode
static const shoal_part episode_parts[] = {
    PART(numpy.state, UINT64),
    PART(numpy.increment, UINT64),
    {"spare_bits", SHOAL_UINT64, offsetof(WHOLE, numpy.spare), 1},
    PART(no_ops.next, UINT32),
    PART(no_ops.words, UINT32),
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

shoal_field shoal_atari_play_field(void) {
  return (shoal_field){"play", SHOAL_UINT8, {sizeof(atari_play)}, .parts = play_parts};
}

shoal_field shoal_atari_episode_field(void) {
  return (shoal_field){"episode", SHOAL_UINT8, {sizeof(atari_episode)}, .parts = episode_parts};
}
