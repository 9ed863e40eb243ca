// An env for tests, which uses all that classic control does not: a model, scratch, kilobytes of
// state, a dict observation with an image and 64-bit parts, info, its own seeding and truncation,
// and steps that draw random numbers and take as long as the action says.
//
// probe_reference.py is its twin in Gymnasium.

#ifndef SHOAL_TESTS_PROBE_H_
#define SHOAL_TESTS_PROBE_H_

#include "shoal/env.h"

enum { PROBE_SIDE = 48 };  // of the image, by default

typedef struct probe_action {
  double push;
  double seconds;
} probe_action;

__attribute__((visibility("default"))) extern const shoal_env probe_env;

// Holds every step whose action has negative seconds, until the gate is opened again.
__attribute__((visibility("default"))) void probe_close_gate(bool closed);

// Returns how many steps the gate is holding.
__attribute__((visibility("default"))) int probe_count_held(void);

#endif  // SHOAL_TESTS_PROBE_H_
