// The memory by which a parent hands commands to its child processes, and learns what they have
// done.
//
// Each child has a ring with a place for each of its envs, as no env ever has two commands. The
// parent adds commands and raises `num_sent`. The child carries them out in order, straight in the
// pool's shared columns, and raises `num_done`. Neither takes a lock, so a child may die anywhere.
//
// A process with nothing to do says here that it sleeps, a child after a brief spin. Only then does
// the other spend a system call on waking it. Each writes its own counter before it reads the
// other's, with sequential consistency, so no wake-up is lost.

#ifndef SHOAL_ENGINE_BACKENDS_MAILBOX_H_
#define SHOAL_ENGINE_BACKENDS_MAILBOX_H_

#include <stdalign.h>
#include <stdatomic.h>

#include "base/isa.h"
#include "engine/backends/remote.h"

typedef struct shoal_command {
  int32_t env;
  uint8_t kind;  // a shoal_request_kind
  uint8_t mask;  // of a reset: 0 if the env is only to be observed
} shoal_command;

typedef struct shoal_mailbox {
  alignas(SHOAL_CACHE_LINE) _Atomic uint64_t num_sent;
  alignas(SHOAL_CACHE_LINE) _Atomic uint64_t num_done;
  alignas(SHOAL_CACHE_LINE) atomic_bool is_asleep;  // the child
  _Atomic uint64_t wake_at;  // while the parent sleeps: the `num_done` to wake it at, and else 0
  double reset_options[SHOAL_MAX_FIELDS];
} shoal_mailbox;

// One child's part of a pool's `extra`, which has every mailbox and then every ring.
typedef struct shoal_child {
  shoal_mailbox* mailbox;
  shoal_command* ring;
  size_t first_env;
  size_t num_envs;
} shoal_child;

static inline shoal_child shoal_child_at(const shoal_pool* pool, size_t index, size_t count) {
  size_t num_envs = pool->batch.spec.num_envs;
  size_t first = shoal_first_env_of(index, count, num_envs);
  shoal_mailbox* mailboxes = pool->extra;
  return (shoal_child){mailboxes + index, (shoal_command*)(mailboxes + count) + first, first,
                       shoal_first_env_of(index + 1, count, num_envs) - first};
}

static inline shoal_command* shoal_command_at(const shoal_child* child, uint64_t number) {
  return &child->ring[number % child->num_envs];
}

#endif  // SHOAL_ENGINE_BACKENDS_MAILBOX_H_
