// Validation of an env's declaration, so that a mistake in it gives an error and not a crash.

#ifndef SHOAL_ENGINE_MODEL_DECLARATION_H_
#define SHOAL_ENGINE_MODEL_DECLARATION_H_

#include "engine/model/descriptor.h"

// Checks an env's functions and options. Its arrays may change when it opens, so they come later.
shoal_status shoal_check_env(const shoal_env* env, shoal_error* error);

// Checks the arrays of an env that has opened, and fills in what follows from them: `choices` for
// every discrete field, and the packed action of a Tuple or a Dict.
shoal_status shoal_validate_descriptor(const shoal_env* env, shoal_descriptor* descriptor,
                                       shoal_error* error);

// Returns whether the engine itself puts this key in an info.
bool shoal_is_engine_info(const char* key);

#endif  // SHOAL_ENGINE_MODEL_DECLARATION_H_
