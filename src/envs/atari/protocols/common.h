// The stages that several protocols share: seeding, no-op resets, frameskip and outputs.

#ifndef SHOAL_ENVS_ATARI_PROTOCOLS_COMMON_H_
#define SHOAL_ENVS_ATARI_PROTOCOLS_COMMON_H_

#include "envs/atari/protocols/model.h"

// The `seed` callbacks. A seed takes effect at the next reset. Gymnasium's passes through a
// SeedSequence, and the other libraries use theirs directly.
void shoal_atari_seed_as_gymnasium(const shoal_data* data, size_t row, shoal_seed seed);
void shoal_atari_seed_directly(const shoal_data* data, size_t row, shoal_seed seed);

// Starts a new game. If the env was seeded since the last one, it first reloads the ROM.
void shoal_atari_new_game(atari_game* game, atari_episode* episode);

// Detaches from the game after a reset, and reports a failure if it is stuck in its menu. The
// episode's first step is then truncated.
void shoal_atari_end_reset(const shoal_data* data, size_t row, atari_game* game);

// Draws from [0, end) with `no_op_rng`, as libstdc++'s std::uniform_int_distribution does.
int32_t shoal_atari_uniform_int(atari_episode* episode, int32_t end);

// Plays `count` frames of NOOP, and resets the game whenever it ends. Returns whether it was reset.
bool shoal_atari_play_no_ops(atari_game* game, int32_t count);

// Returns whether FIRE is among the agent's actions.
static inline bool has_fire_action(const atari_model* model) {
  return model->actions[0] == ATARI_FIRE || model->actions[1] == ATARI_FIRE;
}

// A decoded action.
typedef struct atari_agent_input {
  atari_action action;
  float strength;  // scales how far a paddle turns; 1 for a discrete action
} atari_agent_input;

// The result of one env's step.
typedef struct atari_step_result {
  double reward;
  bool terminated;
  bool truncated;
} atari_step_result;

// A protocol's step for one env.
typedef atari_step_result atari_step_row_fn(const shoal_data* data, size_t row, atari_game* game,
                                            atari_agent_input input);

// Implements an env's `step`: decodes each row's action, calls `step_row` and stores the result.
void shoal_atari_step_each(const shoal_data* data, size_t first, size_t count,
                           const shoal_transition* io, atari_step_row_fn* step_row);

// Refuses an ATARI_ALE_FRAMESKIP that is an empty range.
shoal_status shoal_atari_check_frameskip(shoal_option frameskip, shoal_error* error);

// Plays one step of ale-py's AtariEnv, and returns its reward. `frameskip` may be a range to draw
// from. `needs_pixels` is a hint that the screen will be read afterwards.
int64_t shoal_atari_play_ale_step(atari_game* game, atari_episode* episode, atari_agent_input input,
                                  shoal_option frameskip, bool needs_pixels);

// How a step repeats its action over several frames, and when it stops early.
typedef struct atari_frameskip {
  int32_t frames;          // the frameskip
  int32_t frames_allowed;  // frames left under the protocol's own limit; 0 if it has none
  bool max_pools;          // max-pool the last two frames, instead of taking only the last
  bool stops_at_any_lost_life;
  bool stops_at_nonfinal_lost_life;  // at any but the last life
  bool captures_last_frame;          // the frame on which the step stops still goes into the image
} atari_frameskip;

// Plays one step's frames, and pushes their image onto the frame stack. Sets the episode's `reward`
// and `has_lost_life`, and returns the number of frames played.
int32_t shoal_atari_play_frameskip(const shoal_data* data, size_t row, atari_game* game,
                                   atari_agent_input input, atari_frameskip skip);

// Returns the reward's sign, which is the references' reward clipping.
static inline double clipped(int64_t reward) {
  return (reward > 0) - (reward < 0);
}

// Writes the stacked observations of `count` envs.
void shoal_atari_write_stacks(const shoal_data* data, size_t first, size_t count, void* out);

// Gymnasium's info keys, as outputs 1 to 3, and the function that writes them.
#define ATARI_GYMNASIUM_INFO                                                                       \
  {"lives", SHOAL_INT64, .is_info = true}, {"episode_frame_number", SHOAL_INT64, .is_info = true}, \
  {                                                                                                \
    "frame_number", SHOAL_INT64, .is_info = true                                                   \
  }
void shoal_atari_write_gymnasium_info(const shoal_data* data, size_t first, size_t count,
                                      void* const* outputs);

#endif  // SHOAL_ENVS_ATARI_PROTOCOLS_COMMON_H_
