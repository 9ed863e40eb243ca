// Env keys: the text by which a compiled program names a pure env in any process.
//
// A program may be cached or exported, so it cannot hold an address. It holds a key such as
// "Pendulum-v1;layout=1202472322;model=0;autoreset=1;limit=200;threads=0;g=9": the id, hashes of
// the env's arrays and of its model, its options and its wrappers (option_text.h). A global
// table maps keys to open envs. Programs may outlive whatever made them, so an env stays open, once
// for each key, until exit.
//
// Those hashes are short, so two models may share them. The key of an env with code, files or text
// options therefore ends in '#' and a strong digest of those, which the caller computes. The keys
// of Shoal 0.1.0 have none. Such a key finds the one env that agrees with it up to the '#'.

#ifndef SHOAL_XLA_ENV_KEYS_H_
#define SHOAL_XLA_ENV_KEYS_H_

#include "engine/pure/pure.h"

// Finds or opens the env of `desc`, and gives its key. Both last until exit.
shoal_status shoal_env_key_add(const shoal_pool_desc* desc, shoal_pure** pure, const char** env_key,
                               shoal_error* error);

// Finds the env of a key. If there is none, it opens one that is built in and needs no file.
shoal_status shoal_env_key_find(shoal_bytes env_key, shoal_pure** pure, shoal_error* error);

// Returns the size of a key up to its digest.
size_t shoal_env_key_size_without_digest(const char* env_key);

#endif  // SHOAL_XLA_ENV_KEYS_H_
