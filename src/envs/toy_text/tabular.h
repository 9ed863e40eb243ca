// The shared code of the toy-text envs, whose states are small integers.
//
// Each env is a plain env (shoal/plain.h): a struct of state, with a reset and a step. Gymnasium
// keeps a table P[state][action] of transitions, and picks one with categorical_sample, which
// compares one uniform draw with cumulative probabilities. In these envs a move has at most three
// outcomes: as intended, or a slip to either side. draw_outcome and draw_start reproduce that
// sampling, with its rounding.
//
// Outputs are 64-bit as in Gymnasium, or 32-bit for EnvPool. The names in an env's `parts` are
// stored in snapshots, and so some differ from the members that they describe.

#ifndef SHOAL_ENVS_TOY_TEXT_TABULAR_H_
#define SHOAL_ENVS_TOY_TEXT_TABULAR_H_

#include "shoal/env.h"

// A move's outcome is an index below NUM_OUTCOMES, or DETERMINISTIC if it had only one.
enum { NUM_OUTCOMES = 3, DETERMINISTIC = NUM_OUTCOMES };

// The probabilities of a move's outcomes.
typedef struct outcome_probs {
  double prob[NUM_OUTCOMES + 1];  // by outcome, with 1 for DETERMINISTIC
  double cumulative[NUM_OUTCOMES];
} outcome_probs;

// Without `may_slip` every outcome is reported as certain, even one from another env's snapshot.
static inline outcome_probs make_probs(bool may_slip, double first, double second, double third) {
  outcome_probs probs = {{first, second, third, 1},
                         {first, first + second, first + second + third}};
  for (int i = 0; !may_slip && i < NUM_OUTCOMES; i++) probs.prob[i] = 1;
  return probs;
}

// Draws an outcome as categorical_sample does: the first whose cumulative probability exceeds a
// uniform draw, or outcome 0 if rounding leaves none.
static inline uint32_t draw_outcome(shoal_random* random, const outcome_probs* probs) {
  double draw = shoal_random_uniform(random, 0, 1);
  uint32_t outcome = (uint32_t)(draw >= probs->cumulative[0]) + (draw >= probs->cumulative[1]);
  return draw < probs->cumulative[2] ? outcome : 0;
}

// One of the equally likely initial states.
typedef struct start_state {
  double cumulative;  // the probability of this entry and all before it
  uint32_t state;
} start_state;

// Fills in the cumulative probabilities of `count` equally likely initial states.
static inline void make_uniform(start_state* starts, uint32_t count) {
  double sum = 0;
  for (uint32_t i = 0; i < count; i++) starts[i].cumulative = sum += 1.0 / count;
}

// Draws an initial state by draw_outcome's rule. Gymnasium samples over all states, so if rounding
// leaves none, the result is state 0 and not starts[0].
static inline uint32_t draw_start(shoal_random* random, const start_state* starts, uint32_t count) {
  double draw = shoal_random_uniform(random, 0, 1);
  uint32_t at = (uint32_t)(draw * count);  // a guess, which only the sums' rounding can put off
  while (at > 0 && draw < starts[at - 1].cumulative) at--;
  while (at < count && draw >= starts[at].cumulative) at++;
  return at < count ? starts[at].state : 0;
}

// Returns `index`, or 0 if it is out of range. State may be arbitrary bytes, so every index that is
// read from it goes through this.
static inline uint32_t safe_index(uint32_t index, uint32_t count) {
  return index < count ? index : 0;
}

// Changes the layout's 64-bit outputs to the 32-bit dtypes that EnvPool has.
static inline void use_32bit_outputs(shoal_layout* layout) {
  for (shoal_field* field = layout->outputs; field->name; field++) {
    if (field->dtype == SHOAL_INT64) field->dtype = SHOAL_INT32;
    if (field->dtype == SHOAL_FLOAT64) field->dtype = SHOAL_FLOAT32;
  }
}

static inline void put_integer(void* output, size_t at, uint32_t value, bool is_32bit) {
  if (is_32bit) {
    ((int32_t*)output)[at] = (int32_t)value;
  } else {
    ((int64_t*)output)[at] = value;
  }
}

// Writes info["prob"], the probability of the last move's outcome.
static inline void put_prob(void* output, size_t at, const outcome_probs* probs, uint32_t outcome,
                            bool is_32bit) {
  double prob = probs->prob[outcome % (NUM_OUTCOMES + 1)];
  if (is_32bit) {
    ((float*)output)[at] = (float)prob;
  } else {
    ((double*)output)[at] = prob;
  }
}

#endif  // SHOAL_ENVS_TOY_TEXT_TABULAR_H_
