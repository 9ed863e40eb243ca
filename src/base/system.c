#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <link.h>
#elif defined(__APPLE__)
#include <dlfcn.h>
#include <mach-o/getsect.h>
#endif

enum { BILLION = 1000000000 };

void shoal_migrate_thread(pthread_t thread) {
#ifdef __linux__
  cpu_set_t allowed;
  int here = sched_getcpu();
  if (here < 0 || pthread_getaffinity_np(thread, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(here, &others);
  // excluding this core from the affinity mask forces the migration; then restore the mask
  if (pthread_setaffinity_np(thread, sizeof others, &others) == 0) {
    pthread_setaffinity_np(thread, sizeof allowed, &allowed);
  }
#else
  (void)thread;
#endif
}

int shoal_read_file(const char* path, void* bytes, size_t capacity, size_t* size) {
  // without O_NONBLOCK, opening a FIFO would block until it has a writer
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return errno;
  struct stat info;
  int failure = fstat(file, &info) ? errno : 0;
  if (!failure && !S_ISREG(info.st_mode)) failure = S_ISDIR(info.st_mode) ? EISDIR : EINVAL;

  *size = 0;
  for (ssize_t got = 1; !failure && got != 0;) {
    got = read(file, (uint8_t*)bytes + *size, capacity - *size);
    if (got > 0) *size += (size_t)got;
    if (got < 0 && errno != EINTR) failure = errno;
  }
  close(file);
  return failure;
}

void* shoal_code_open(size_t bytes) {
  void* code = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return code == MAP_FAILED ? NULL : code;
}

bool shoal_code_seal(void* code, size_t bytes) {
  return mprotect(code, bytes, PROT_READ | PROT_EXEC) == 0;
}

void shoal_code_close(void* code, size_t bytes) {
  munmap(code, bytes);
}

#ifdef __linux__
typedef struct data_search {
  uintptr_t code;   // an address in the library to find
  uintptr_t start;  // the address and size of that library's data segment
  size_t size;
} data_search;

// The callback for dl_iterate_phdr, which stops at the library that contains `code`. A library's
// variables are in its last writable segment.
static int search_library(struct dl_phdr_info* library, size_t size, void* context) {
  (void)size;
  data_search* search = context;
  bool has_code = false;
  for (size_t i = 0; i < library->dlpi_phnum; i++) {
    const ElfW(Phdr)* segment = &library->dlpi_phdr[i];
    uintptr_t start = library->dlpi_addr + segment->p_vaddr;
    if (segment->p_type != PT_LOAD) continue;
    has_code |= search->code - start < segment->p_memsz;
    if (segment->p_flags & PF_W) *search = (data_search){search->code, start, segment->p_memsz};
  }
  if (!has_code) search->size = 0;
  return has_code;
}

size_t shoal_static_data(uintptr_t code, const void** start) {
  data_search search = {code};
  dl_iterate_phdr(search_library, &search);
  *start = (const void*)search.start;  // NOLINT(performance-no-int-to-ptr)
  return search.size;
}
#elif defined(__APPLE__)
size_t shoal_static_data(uintptr_t code, const void** start) {
  Dl_info library;
  unsigned long size = 0;
  bool is_found = dladdr((const void*)code, &library);
  *start = is_found ? getsegmentdata(library.dli_fbase, SEG_DATA, &size) : NULL;
  return *start ? size : 0;
}
#else
size_t shoal_static_data(uintptr_t code, const void** start) {
  (void)code;
  *start = NULL;
  return 0;
}
#endif

shoal_seed shoal_fresh_seed(void) {
  shoal_seed seed;
  if (getentropy(&seed, sizeof seed) != 0) {
    seed = (shoal_seed){.low = (uint64_t)getpid() << 32, .high = (uint64_t)shoal_now()};
  }
  return seed;
}

void shoal_forget_pages(void* memory, size_t bytes) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t head = -(uintptr_t)memory % page;
  if (bytes >= head + page)
    madvise((char*)memory + head, (bytes - head) / page * page, MADV_DONTNEED);
}

static int64_t read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (int64_t)time.tv_sec * BILLION + time.tv_nsec;
}

int64_t shoal_now(void) {
  return read_clock(CLOCK_MONOTONIC);
}

bool shoal_wait_until(pthread_cond_t* condition, pthread_mutex_t* mutex, int64_t deadline) {
  if (deadline == SHOAL_NEVER) {
    pthread_cond_wait(condition, mutex);
    return true;
  }

  // use the wall clock, as not every system can time a condition variable by the monotonic one
  int64_t left = deadline - shoal_now();
  if (left <= 0) return false;
  int64_t end = read_clock(CLOCK_REALTIME) + left;
  struct timespec until = {.tv_sec = end / BILLION, .tv_nsec = end % BILLION};
  pthread_cond_timedwait(condition, mutex, &until);
  return true;
}

int64_t shoal_deadline(int timeout_ms) {
  return timeout_ms > 0 ? shoal_now() + (int64_t)timeout_ms * 1000000 : SHOAL_NEVER;
}
