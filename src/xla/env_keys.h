// The table that lets a compiled program name a pure env in any process.
//
// A recipe is text such as
// "Pendulum-v1;layout=1c0ffee5;model=0;autoreset=1;limit=200;threads=0;g=9". Programs may outlive
// whatever made them, so an env stays open, once for each recipe, until exit.

#ifndef SHOAL_XLA_ENV_KEYS_H_
#define SHOAL_XLA_ENV_KEYS_H_

#include "engine/pure/pure.h"

// Finds or opens the env of `desc`, and gives its recipe. Both last for ever.
shoal_status shoal_env_key_add(const shoal_pool_desc* desc, shoal_pure** pure, const char** recipe,
                               shoal_error* error);

// Finds the env of a recipe. It opens one that is built in and needs no file.
shoal_status shoal_env_key_find(shoal_bytes recipe, shoal_pure** pure, shoal_error* error);

#endif  // SHOAL_XLA_ENV_KEYS_H_
