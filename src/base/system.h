// Operating-system services: resource limits, thread affinity, files, memory mappings, entropy and
// time.

#ifndef SHOAL_BASE_SYSTEM_H_
#define SHOAL_BASE_SYSTEM_H_

#include <pthread.h>

#include "shoal/types.h"

// The name of NVIDIA's driver, for dlopen. There is none for macOS, where opening it just fails.
#define SHOAL_CUDA_DRIVER_FILE "libcuda.so.1"

// The cores and the memory that a process may use; INT_MAX and infinity where there is no limit.
typedef struct shoal_limits {
  int cores;  // at least 1
  double bytes;
} shoal_limits;

// Returns this process's limits, from the hardware, its affinity mask and its cgroups.
shoal_limits shoal_system_limits(void);

// Returns the tightest limits of some cgroups and their ancestors. The file `membership` lists
// them, as /proc/self/cgroup does, and `mount` is where the cgroup file system is mounted.
shoal_limits shoal_cgroup_limits(const char* membership, const char* mount);

// Migrates `thread` off the calling thread's core, without pinning it anywhere. Linux only.
void shoal_migrate_thread(pthread_t thread);

// Reads up to `capacity` bytes of a regular file, and sets `size`. Returns 0, or else an errno.
int shoal_read_file(const char* path, void* bytes, size_t capacity, size_t* size);

// Memory for JIT-compiled code, never writable and executable at once (W^X). `open` maps writable
// pages, `seal` makes them executable and `close` unmaps them. If the system refuses, `open`
// returns NULL and `seal` false.
void* shoal_code_open(size_t bytes);
bool shoal_code_seal(void* code, size_t bytes);
void shoal_code_close(void* code, size_t bytes);

// Returns the whole pages within an allocation to the kernel, with MADV_DONTNEED. Their contents
// must never be read again.
void shoal_forget_pages(void* memory, size_t bytes);

// Finds the data segment, with the global and static variables, of the library that contains the
// address `code`. Returns its size in bytes, or 0 where the system does not tell.
size_t shoal_static_data(uintptr_t code, const void** start);

// Returns a seed that differs between calls and between processes.
shoal_seed shoal_fresh_seed(void);

// Returns the monotonic clock, in nanoseconds.
int64_t shoal_now(void);

#define SHOAL_NEVER INT64_MAX

// Returns the time `timeout_ms` after shoal_now(), or SHOAL_NEVER for zero.
int64_t shoal_deadline(int timeout_ms);

// Waits on a condition variable until `deadline` at the latest. Returns false, without waiting, if
// the deadline has passed already. Wakeups may be spurious, so call it in a loop.
bool shoal_wait_until(pthread_cond_t* condition, pthread_mutex_t* mutex, int64_t deadline);

#endif  // SHOAL_BASE_SYSTEM_H_
