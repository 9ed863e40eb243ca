// What the envs with numbered states share: Gymnasium's weighted draws, and the two output forms.

#ifndef SHOAL_ENVS_TOY_TEXT_TABULAR_H_
#define SHOAL_ENVS_TOY_TEXT_TABULAR_H_

#include "shoal/env.h"

enum { NUM_WAYS = 3, CERTAIN = NUM_WAYS };  // how a move went: one of three ways, or the only one

// The chances of the ways that a move can go.
typedef struct move_odds {
  double chance[NUM_WAYS + 1];
  double running_sum[NUM_WAYS];
} move_odds;

static inline move_odds odds_of(double first, double second, double third) {
  return (move_odds){{first, second, third, 1}, {first, first + second, first + second + third}};
}

// Gymnasium takes the first way whose running sum is above the draw. If rounding leaves none, it
// takes the first of all.
static inline uint32_t draw_way(shoal_random* random, const move_odds* odds) {
  double draw = shoal_random_uniform(random, 0, 1);
  uint32_t way = (uint32_t)(draw >= odds->running_sum[0]) + (draw >= odds->running_sum[1]);
  return draw < odds->running_sum[2] ? way : 0;
}

// One of the equally likely states in which an episode can begin.
typedef struct start {
  double running_sum;
  uint32_t state;
} start;

static inline void share_evenly(start* starts, uint32_t count) {
  double sum = 0;
  for (uint32_t i = 0; i < count; i++) starts[i].running_sum = sum += 1.0 / count;
}

// The rule is draw_way's, but there it runs over all states, so that the first of all is state 0.
static inline uint32_t draw_start(shoal_random* random, const start* starts, uint32_t count) {
  double draw = shoal_random_uniform(random, 0, 1);
  uint32_t at = (uint32_t)(draw * count);  // right, but for the rounding of the sums
  while (at > 0 && draw < starts[at - 1].running_sum) at--;
  while (at < count && draw >= starts[at].running_sum) at++;
  return at < count ? starts[at].state : 0;
}

// Any bytes may be a state, so an index that is read from one goes through this.
static inline uint32_t within(uint32_t index, uint32_t count) {
  return index < count ? index : 0;
}

// EnvPool has 32-bit outputs where Gymnasium has 64-bit ones.
static inline void narrow_outputs(shoal_layout* layout) {
  for (shoal_field* field = layout->outputs; field->name; field++) {
    if (field->dtype == SHOAL_INT64) field->dtype = SHOAL_INT32;
    if (field->dtype == SHOAL_FLOAT64) field->dtype = SHOAL_FLOAT32;
  }
}

static inline void put_integer(void* output, size_t at, uint32_t value, bool is_narrow) {
  if (is_narrow) {
    ((int32_t*)output)[at] = (int32_t)value;
  } else {
    ((int64_t*)output)[at] = value;
  }
}

static inline void put_chance(void* output, size_t at, const move_odds* odds, uint32_t way,
                              bool is_narrow) {
  double chance = odds->chance[way % (NUM_WAYS + 1)];
  if (is_narrow) {
    ((float*)output)[at] = (float)chance;
  } else {
    ((double*)output)[at] = chance;
  }
}

#endif  // SHOAL_ENVS_TOY_TEXT_TABULAR_H_
