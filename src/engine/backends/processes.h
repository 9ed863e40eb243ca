// The backend of a hosted env whose objects live in child processes.
//
// The parent and each child open the same pool, with its columns in one shared file. A child is
// then what a worker thread is to a local pool: it applies the episode rules and the early stages
// of any wrappers to its envs, in place, and the parent reports from the columns. Since those
// outlive a child, another can take over from one that has died.
//
// processes.c is the parent's side, child.c a child's, and mailbox.h what lies between them.
// Starting and stopping the processes is left to the caller.

#ifndef SHOAL_ENGINE_BACKENDS_PROCESSES_H_
#define SHOAL_ENGINE_BACKENDS_PROCESSES_H_

#include "engine/pool/pool_internal.h"

// A running child, and the parent's end of a stream socket to it. The caller owns both.
typedef struct shoal_process {
  int id;
  int socket;
} shoal_process;

// A child that has died, or that has spent too long on one command.
typedef struct shoal_loss {
  size_t index;
  bool is_late;
  int64_t env;        // whose command it was carrying out, or -1
  uint64_t num_done;  // by it and by those that it replaced
} shoal_loss;

typedef struct shoal_processes_desc {
  const shoal_process* processes;
  size_t count;
  double timeout;  // the seconds that one command may take, or 0 for any time

  // Kills a lost child, and starts another in its place. Either way it says what happened in
  // `cause`. SHOAL_TIMEOUT means that it was interrupted, and any other failure closes the pool.
  shoal_status (*replace)(void* context, shoal_loss loss, shoal_process* process,
                          shoal_error* cause);
  void* context;
} shoal_processes_desc;

// Returns the `extra_bytes` of the pools of a parent and its children.
size_t shoal_processes_bytes(size_t num_envs, size_t num_processes);

// Makes this the backend of a new pool whose role is SHOAL_PARENT.
shoal_status shoal_processes_attach(shoal_pool* pool, const shoal_processes_desc* desc,
                                    shoal_error* error);

// Carries out the commands of child number `index`, on a pool whose role is SHOAL_CHILD, until the
// parent shuts the socket.
shoal_status shoal_child_serve(shoal_pool* pool, size_t index, size_t num_processes, int socket,
                               shoal_error* error);

#endif  // SHOAL_ENGINE_BACKENDS_PROCESSES_H_
