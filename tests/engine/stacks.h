// Stacks of wrappers for the C tests. Between them they have every kind of stage, early and late.

#ifndef SHOAL_TESTS_ENGINE_STACKS_H_
#define SHOAL_TESTS_ENGINE_STACKS_H_

#include <math.h>

#include "shoal/pool.h"

enum { NUM_STACKS = 4 };

#define WRAPPER(name) \
  { "wrapper", .text = #name }

// Returns the description of a pool with the stack at `index`.
static inline shoal_pool_desc wrapped_desc(size_t index) {
  // clang-format off
  static const shoal_option of_cartpole[] = {
      WRAPPER(RecordEpisodeStatistics), {"stats_key", .text = "raw"},
      WRAPPER(StickyAction), {"repeat_action_probability", 0.5}, {"repeat_action_duration[1]", 3},
      WRAPPER(NormalizeObservation),
      WRAPPER(ClipObservation), {"low", -2}, {"high", NAN},
      WRAPPER(FrameStackObservation), {"stack_size", 3}, {"padding_type", .text = "zero"},
      WRAPPER(NormalizeReward),
      WRAPPER(RecordEpisodeStatistics), {"stats_key", .text = "scaled"}};
  static const shoal_option of_pendulum[] = {
      WRAPPER(RescaleAction), {"min_action", 0}, {"max_action", 1},
      WRAPPER(NormalizeReward), {"per_env", 1},
      WRAPPER(RepeatAction), {"num_repeats", 2},
      WRAPPER(ClipAction),
      WRAPPER(TimeAwareObservation),
      WRAPPER(NormalizeObservation), {"per_env", 1},
      WRAPPER(RepeatAction), {"num_repeats", 3},
      WRAPPER(ClipReward), {"min_reward", -1}, {"max_reward", 1},
      WRAPPER(DtypeObservation), {"dtype", .text = "int16"}};
  static const shoal_option of_blackjack[] = {
      WRAPPER(FilterObservation), {"filter_keys", 2}, {"filter_keys", 0},
      WRAPPER(FrameStackObservation), {"stack_size", 2},
      WRAPPER(FlattenObservation),
      WRAPPER(NormalizeObservation)};
  static const shoal_option of_game[] = {
      WRAPPER(ClipReward), {"min_reward", -0.5}, {"max_reward", 1},
      WRAPPER(NormalizeReward),
      WRAPPER(RecordEpisodeStatistics), {"stats_key", .text = "scaled"}};
  // clang-format on
#define STACK(list) .wrappers_ = (list), .num_wrapper_options_ = sizeof(list) / sizeof *(list)
  switch (index) {
    case 0: return (shoal_pool_desc){"CartPole-v1", STACK(of_cartpole)};
    case 1: return (shoal_pool_desc){"Pendulum-v1", STACK(of_pendulum)};
    case 2: return (shoal_pool_desc){"Blackjack-v1", STACK(of_blackjack)};
    default: return (shoal_pool_desc){"pgx/tic_tac_toe", STACK(of_game), .allows_players = true};
  }
}

#endif  // SHOAL_TESTS_ENGINE_STACKS_H_
