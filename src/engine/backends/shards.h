// The backend of envs that are split into shards, each a pool of its own that may be on another
// machine.
//
// The driver's pool checks every call, and sends each shard its part as a message (messages.h). The
// shard applies the episode rules and the early stages of any wrappers, and replies with the
// results. The driver then runs the late stages, so statistics are shared over all shards. Its
// state columns are up to date only after a SAVE, but for the envs' phases and step counts.
//
// A shard is deterministic, so one that is lost can be rebuilt from a checkpoint and the requests
// since. That, and moving the bytes, is the link's work. shards.c is the driver's side, and shard.c
// a shard's.

#ifndef SHOAL_ENGINE_BACKENDS_SHARDS_H_
#define SHOAL_ENGINE_BACKENDS_SHARDS_H_

#include "engine/pool/pool_internal.h"

// How a driver reaches its shards. Both functions run signal handlers. SHOAL_TIMEOUT means that one
// has interrupted the call, which will be repeated. Any other failure closes the pool.
typedef struct shoal_link {
  // Sends a request to a shard that has answered all earlier ones. A repeat has the same `number`.
  // `part` has its kind and its envs, whose ids count from the shard's first.
  shoal_status (*begin)(void* context, size_t shard, uint64_t number, shoal_bytes request,
                        const shoal_pool_request* part, shoal_error* error);

  // Waits until one of some shards has replied, or else until `deadline`, when it leaves `reply`
  // empty. If several have, it takes the first in the list. The bytes are aligned to 8, and last
  // until the next call of either function.
  shoal_status (*receive)(void* context, const size_t* shards, size_t count, int64_t deadline,
                          size_t* shard, shoal_bytes* reply, shoal_error* error);
  void* context;
} shoal_link;

// Makes this the backend of a new pool whose role is SHOAL_DRIVER.
shoal_status shoal_shards_attach(shoal_pool* pool, size_t num_shards, shoal_link link,
                                 shoal_error* error);

// Waits until some envs in flight have finished, and makes those of one shard the next that recv
// returns. Sets `count` to their number.
shoal_status shoal_shards_await_one(shoal_pool* pool, size_t* count, shoal_error* error);

// Gives the size of the reply to a request, whose bytes are aligned to 8.
shoal_status shoal_shard_measure(shoal_pool* pool, shoal_bytes request, size_t* size,
                                 shoal_error* error);

// Carries out a request on a local pool, which is a shard from then on.
shoal_status shoal_shard_serve(shoal_pool* pool, shoal_bytes request, uint8_t* reply,
                               shoal_error* error);

// Writes a checkpoint: the request that gives another shard this one's state and params. With NULL
// for `request`, it only sets `size`.
shoal_status shoal_shard_checkpoint(shoal_pool* pool, uint8_t* request, size_t* size,
                                    shoal_error* error);

#endif  // SHOAL_ENGINE_BACKENDS_SHARDS_H_
