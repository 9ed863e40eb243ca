// Everything that depends on the operating system: cores, memory, files, entropy and time.

#ifndef SHOAL_BASE_SYSTEM_H_
#define SHOAL_BASE_SYSTEM_H_

#include <pthread.h>

#include "shoal/types.h"

// What a process may use; INT_MAX and infinity where nothing limits it.
typedef struct shoal_limits {
  int cores;  // at least 1
  double bytes;
} shoal_limits;

// Returns this process's limits, from the hardware, its affinity mask and its control groups.
shoal_limits shoal_system_limits(void);

// Returns the tightest limits on the groups listed in the file `membership`, mounted at `mount`.
shoal_limits shoal_cgroup_limits(const char* membership, const char* mount);

// Moves a thread that is waiting for this thread's core to another. It stays free to come back.
void shoal_move_elsewhere(pthread_t thread);

// Reads up to `capacity` bytes of a regular file, and sets `size`. Returns 0, or else an errno.
int shoal_read_file(const char* path, void* bytes, size_t capacity, size_t* size);

// Memory for generated code: first writable, then executable, and never both. Opening returns NULL,
// and sealing false, if the system refuses.
void* shoal_code_open(size_t bytes);
bool shoal_code_seal(void* code, size_t bytes);
void shoal_code_close(void* code, size_t bytes);

// Gives back the whole pages among some allocated bytes, whose content is never read again.
void shoal_forget_pages(void* memory, size_t bytes);

// Finds the global and static variables of the library that `code` is in. Returns their size, or 0
// where the system does not tell.
size_t shoal_static_data(uintptr_t code, const void** start);

// Returns a seed that differs between calls and between processes.
shoal_seed shoal_fresh_seed(void);

// Returns nanoseconds on a clock that never goes back.
int64_t shoal_now(void);

#define SHOAL_NEVER INT64_MAX

// Returns the time `patience_ms` from now, or SHOAL_NEVER for zero.
int64_t shoal_deadline(int patience_ms);

// Waits on `signal`, or returns false if shoal_now() has passed `deadline`. Wakes may be spurious.
bool shoal_wait_until(pthread_cond_t* signal, pthread_mutex_t* mutex, int64_t deadline);

#endif  // SHOAL_BASE_SYSTEM_H_
