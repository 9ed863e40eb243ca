#include "envs/atari/protocols/moves.h"

//-------------------------------------------- chance ---------------------------------------------

void shoal_atari_seed_as_gymnasium(const shoal_data* data, size_t row, shoal_seed seed) {
  atari_episode* episode = episode_at(data, row);
  shoal_seed_expand(seed, episode->seeds, 2);
  episode->needs_load = 1;
}

// These libraries take 32 bits. A longer seed is hashed, so that all of it counts.
void shoal_atari_seed_directly(const shoal_data* data, size_t row, shoal_seed seed) {
  atari_episode* episode = episode_at(data, row);
  shoal_atari_seed_as_gymnasium(data, row, seed);
  if (!seed.high && seed.low <= UINT32_MAX)
    episode->seeds[0] = episode->seeds[1] = (uint32_t)seed.low;
}

// Lemire's method. Any bytes may be a twister, so the tries are bounded.
int32_t shoal_atari_draw_as_cpp(atari_episode* episode, int32_t end) {
  uint32_t count = (uint32_t)end;
  uint64_t product = 0;
  for (int tries = 0; end > 1 && tries < 64; tries++) {
    product = (uint64_t)shoal_twister_bits(&episode->no_ops) * count;
    if ((uint32_t)product >= -count % count) break;
  }
  return (int32_t)(product >> 32);
}

//-------------------------------------------- resets ---------------------------------------------

void shoal_atari_new_game(atari_player* player, atari_episode* episode) {
  if (episode->needs_load) {
    episode->needs_load = 0;
    episode->numpy = shoal_random_seeded((shoal_seed){episode->seeds[0]});
    shoal_twister_seed(&episode->no_ops, episode->seeds[0]);
    shoal_player_load(player, episode->seeds[1]);
  }
  shoal_player_reset(player);
}

bool shoal_atari_play_no_ops(atari_player* player, int32_t count) {
  bool has_restarted = false;
  for (int32_t i = 0; i < count && !player_is_stuck(player); i++) {
    shoal_player_act(player, ATARI_NOOP, 1);
    if (!player_is_over(player)) continue;
    shoal_player_reset(player);
    has_restarted = true;
  }
  return has_restarted;
}

static void report_stuck(const shoal_data* data, size_t row) {
  shoal_error cause;
  shoal_atari_explain_stuck(&model_of(data)->setup, &cause);
  shoal_env_fail(data, row, cause.message);
}

void shoal_atari_end_reset(const shoal_data* data, size_t row, atari_player* player) {
  shoal_player_leave(player);
  if (player_is_stuck(player)) report_stuck(data, row);
}

//-------------------------------------------- steps ----------------------------------------------

static atari_order read_action(const atari_model* model, const void* actions, size_t index) {
  if (!model->choices.is_continuous) {
    return (atari_order){model->actions[((const int32_t*)actions)[index]], 1};
  }

  // a radius, an angle and a trigger
  static const atari_action directions[3][3] = {{ATARI_DOWNLEFT, ATARI_DOWN, ATARI_DOWNRIGHT},
                                                {ATARI_LEFT, ATARI_NOOP, ATARI_RIGHT},
                                                {ATARI_UPLEFT, ATARI_UP, ATARI_UPRIGHT}};
  const float* polar = (const float*)actions + 3 * index;
  float threshold = model->choices.threshold;
  double angle = polar[1];
  float x = polar[0] * (float)cos(angle);
  float y = polar[0] * (float)sin(angle);
  atari_action action =
      directions[1 + (y > threshold) - (y < -threshold)][1 + (x > threshold) - (x < -threshold)];
  if (polar[2] > threshold) action = action ? action + (ATARI_UPFIRE - ATARI_UP) : ATARI_FIRE;
  return (atari_order){action, polar[0]};
}

void shoal_atari_step_each(const shoal_data* data, size_t first, size_t count,
                           const shoal_transition* io, atari_stepper* step_row) {
  for (size_t i = 0, row = first; i < count; i++, row++) {
    atari_player player = player_at(data, row);
    atari_outcome outcome =
        step_row(data, row, &player, read_action(model_of(data), io->action, i));
    shoal_player_leave(&player);
    if (player_is_stuck(&player)) {
      report_stuck(data, row);
      outcome = (atari_outcome){.truncated = true};
    }
    io->reward[i] = outcome.reward;
    io->terminated[i] = outcome.terminated;
    io->truncated[i] = outcome.truncated;
  }
}

// Plays one frame of a step, and returns whether the step must stop.
static bool play_frame(atari_player* player, atari_episode* episode, atari_order order,
                       atari_skip skip) {
  episode->reward += shoal_player_act(player, order.action, order.strength);
  int32_t lives = player_lives(player);
  episode->has_lost_life = lives < episode->lives && (lives > 0 || skip.stops_at_any_lost_life);
  if (skip.stops_at_any_lost_life) episode->lives = lives;
  bool minds_lives = skip.stops_at_any_lost_life || skip.stops_at_spare_lost_life;
  return player_is_over(player) || player_is_out_of_frames(player) ||
         (minds_lives && episode->has_lost_life);
}

int32_t shoal_atari_skip(const shoal_data* data, size_t row, atari_player* player,
                         atari_order order, atari_skip skip) {
  atari_episode* episode = episode_at(data, row);
  episode->reward = 0;
  const uint8_t* glimpses[2] = {NULL, NULL};  // of the last frame but one, and of the last
  int32_t played = 0;
  for (bool stops = false; !stops && played < skip.frames; played++) {
    int32_t left = skip.frames - 1 - played;
    player->is_watching = left < 2;
    stops = play_frame(player, episode, order, skip) || played + 1 == skip.frames_allowed;
    if (left < 2 && (!stops || skip.sees_last_frame))
      glimpses[1 - left] = shoal_player_glimpse(player, left == 1);
  }

  // the references pool in place, so a step that is cut short shows something of the last one
  if (!skip.pools) glimpses[0] = NULL;
  atari_exposure exposure = {
      {glimpses[0] ? glimpses[0] : glimpses[1], glimpses[1] ? glimpses[1] : glimpses[0]},
      .keeps_old = !glimpses[1] && !skip.sees_last_frame};
  const uint8_t* changed_rows =
      glimpses[0] && glimpses[1] ? shoal_player_changed_rows(player, glimpses) : NULL;
  shoal_stack_push(&model_of(data)->lens, stack_at(data, row), exposure, changed_rows);
  return played;
}

//------------------------------------------- outputs ---------------------------------------------

void shoal_atari_write_stacks(const shoal_data* data, size_t first, size_t count, void* out) {
  const atari_lens* lens = &model_of(data)->lens;
  size_t bytes = format_stack_bytes(&lens->format);
  for (size_t i = 0; i < count; i++)
    shoal_stack_write(lens, stack_at(data, first + i), (uint8_t*)out + i * bytes);
}

void shoal_atari_write_gymnasium_info(const shoal_data* data, size_t first, size_t count,
                                      void* const* outputs) {
  for (size_t i = 0; i < count; i++) {
    const atari_play* play = play_at(data, first + i);
    ((int64_t*)outputs[1])[i] = play->tally.shown_lives;
    ((int64_t*)outputs[2])[i] = play->episode_frames;
    ((int64_t*)outputs[3])[i] = play->frames;
  }
}
