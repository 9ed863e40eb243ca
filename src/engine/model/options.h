// Matches the options that a caller gives to those that an env declares.

#ifndef SHOAL_ENGINE_MODEL_OPTIONS_H_
#define SHOAL_ENGINE_MODEL_OPTIONS_H_

#include "shoal/env.h"

// Fills `resolved` with every declared option, in order, as it is when none is given.
void shoal_options_preset(const shoal_option_spec* declared,
                          shoal_option resolved[SHOAL_MAX_FIELDS]);

// Returns whether a resolved option has the number that it would have had anyway.
bool shoal_option_is_preset(const shoal_option_spec* spec, const shoal_option* option);

// Puts the given options in their places among those. `kind` names them in errors.
shoal_status shoal_options_apply(const char* kind, const shoal_option_spec* declared,
                                 const shoal_option* given, size_t num_given,
                                 shoal_option resolved[SHOAL_MAX_FIELDS], shoal_error* error);

#endif  // SHOAL_ENGINE_MODEL_OPTIONS_H_
