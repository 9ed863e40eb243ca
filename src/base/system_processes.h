// Operating-system services for a parent and its child processes: memory that they share, and a
// socket by which each wakes the other.

#ifndef SHOAL_BASE_SYSTEM_PROCESSES_H_
#define SHOAL_BASE_SYSTEM_PROCESSES_H_

#include <poll.h>

#include "shoal/types.h"

// Returns the descriptor of an empty file with no name, or -1 with errno set. The kernel frees it
// when the last process that has it ends, however that happens.
int shoal_anonymous_file(void);

// Maps a file, which it first extends to `bytes`, or for -1 private zeroed memory. A page costs
// nothing until it is touched. Returns NULL if the system refuses.
void* shoal_map(int file, size_t bytes);
void shoal_unmap(void* memory, size_t bytes);

// Wakes the process at the other end of a socket. It never blocks.
void shoal_wake(int socket);

// Sleeps until some of these sockets have been woken or closed, or until `deadline`. Afterwards
// `revents` is nonzero only in those that are closed.
void shoal_sleep_on(struct pollfd* sockets, size_t count, int64_t deadline);

// Keeps this thread from taking a busy core when it wakes, with SCHED_BATCH. Linux only.
void shoal_never_preempt(void);

// Returns whether a child has ended, without reaping it.
bool shoal_has_ended(int process);

// Starts a thread that waits for this process's parent to end, and then shuts `socket`. If this
// process is still there `grace_ms` later, the thread kills its whole group. Returns an errno or 0.
int shoal_watch_parent(int parent, int socket, int grace_ms);

#endif  // SHOAL_BASE_SYSTEM_PROCESSES_H_
