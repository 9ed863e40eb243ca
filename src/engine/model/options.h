// Options: matching those that a caller gives to those that an env declares.
//
// An env reads its options by index, so the engine resolves them into a list in the declared order.
// The list starts with every option's default, which the headers call its preset, and each given
// option is then validated and put in its place.

#ifndef SHOAL_ENGINE_MODEL_OPTIONS_H_
#define SHOAL_ENGINE_MODEL_OPTIONS_H_

#include "shoal/env.h"

// Fills `resolved` with the default of every declared option, in order.
void shoal_options_preset(const shoal_option_spec* declared,
                          shoal_option resolved[SHOAL_MAX_FIELDS]);

// Returns whether a resolved option has its default value.
bool shoal_option_is_preset(const shoal_option_spec* spec, const shoal_option* option);

// Checks that a number is finite, and one that `spec` accepts. Errors call the option `kind`.
shoal_status shoal_option_check_number(const char* kind, const shoal_option_spec* spec,
                                       double value, shoal_error* error);

// Validates the given options, and puts each in its place in `resolved`. Errors call them `kind`,
// such as "reset option".
shoal_status shoal_options_apply(const char* kind, const shoal_option_spec* declared,
                                 const shoal_option* given, size_t num_given,
                                 shoal_option resolved[SHOAL_MAX_FIELDS], shoal_error* error);

// Fills `resolved` with an env's reset options, the given ones in their places, if it accepts them.
shoal_status shoal_options_for_reset(const shoal_env* env, const shoal_option* given,
                                     size_t num_given, shoal_option resolved[SHOAL_MAX_FIELDS],
                                     shoal_error* error);

#endif  // SHOAL_ENGINE_MODEL_OPTIONS_H_
