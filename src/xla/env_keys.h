// Env keys: the text by which a compiled program names a pure env in any process.
//
// A program may be cached or exported, so it cannot hold an address. It holds a key such as
// "Pendulum-v1;layout=1202472322;model=0;autoreset=1;limit=200;threads=0;g=9": the id, hashes of
// the env's arrays and of its model, and its options. A global table maps keys to open envs.
// Programs may outlive whatever made them, so an env stays open, once for each key, until exit.

#ifndef SHOAL_XLA_ENV_KEYS_H_
#define SHOAL_XLA_ENV_KEYS_H_

#include "engine/pure/pure.h"

// Finds or opens the env of `desc`, and gives its key. Both last until exit.
shoal_status shoal_env_key_add(const shoal_pool_desc* desc, shoal_pure** pure, const char** env_key,
                               shoal_error* error);

// Finds the env of a key. If there is none, it opens one that is built in and needs no file.
shoal_status shoal_env_key_find(shoal_bytes env_key, shoal_pure** pure, shoal_error* error);

#endif  // SHOAL_XLA_ENV_KEYS_H_
