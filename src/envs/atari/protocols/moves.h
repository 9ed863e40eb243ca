// The steps that more than one protocol takes.

#ifndef SHOAL_ENVS_ATARI_PROTOCOLS_MOVES_H_
#define SHOAL_ENVS_ATARI_PROTOCOLS_MOVES_H_

#include "envs/atari/protocols/model.h"

// A seed takes effect at the next reset. Gymnasium's passes through a SeedSequence.
void shoal_atari_seed_as_gymnasium(const shoal_data* data, size_t row, shoal_seed seed);
void shoal_atari_seed_directly(const shoal_data* data, size_t row, shoal_seed seed);

// Starts a new game, after loading the ROM anew if there has been a seed.
void shoal_atari_new_game(atari_player* player, atari_episode* episode);

// Lets go of the game after a reset, and tells the user if it is stuck. Its first step truncates
// it.
void shoal_atari_end_reset(const shoal_data* data, size_t row, atari_player* player);

// Draws from 0 to below `end`, as GNU's std::uniform_int_distribution does on a std::mt19937.
int32_t shoal_atari_draw_as_cpp(atari_episode* episode, int32_t end);

// Plays one frame at a time of NOOP, with a new game whenever one ends. Returns whether one did.
bool shoal_atari_play_no_ops(atari_player* player, int32_t count);

// Returns whether FIRE is among the agent's actions.
static inline bool offers_fire(const atari_model* model) {
  return model->actions[0] == ATARI_FIRE || model->actions[1] == ATARI_FIRE;
}

// What the agent asked for.
typedef struct atari_order {
  atari_action action;
  float strength;
} atari_order;

// What one env's step comes to.
typedef struct atari_outcome {
  double reward;
  bool terminated;
  bool truncated;
} atari_outcome;

typedef atari_outcome atari_stepper(const shoal_data* data, size_t row, atari_player* player,
                                    atari_order order);

// Does an env's `step`, given the protocol's own for one row.
void shoal_atari_step_each(const shoal_data* data, size_t first, size_t count,
                           const shoal_transition* io, atari_stepper* step_row);

// A step of several frames, whose last two screens are pooled.
typedef struct atari_skip {
  int32_t frames;
  int32_t frames_allowed;  // by a limit of the protocol's own; 0 if it has none
  bool pools;
  bool stops_at_any_lost_life;
  bool stops_at_spare_lost_life;  // one that is not the last
  bool sees_last_frame;           // of a step that stops
} atari_skip;

// Plays a step and pushes its image. Sets the episode's reward and `has_lost_life`, and returns how
// many frames it took.
int32_t shoal_atari_skip(const shoal_data* data, size_t row, atari_player* player,
                         atari_order order, atari_skip skip);

static inline double clipped(int32_t reward) {
  return (reward > 0) - (reward < 0);
}

// Writes the first output of a protocol that has a stack.
void shoal_atari_write_stacks(const shoal_data* data, size_t first, size_t count, void* out);

// Writes outputs 1 to 3 as Gymnasium has them.
#define ATARI_GYMNASIUM_INFO                                                                       \
  {"lives", SHOAL_INT64, .is_info = true}, {"episode_frame_number", SHOAL_INT64, .is_info = true}, \
  {                                                                                                \
    "frame_number", SHOAL_INT64, .is_info = true                                                   \
  }
void shoal_atari_write_gymnasium_info(const shoal_data* data, size_t first, size_t count,
                                      void* const* outputs);

#endif  // SHOAL_ENVS_ATARI_PROTOCOLS_MOVES_H_
