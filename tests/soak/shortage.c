// A C test links this file with the linker's --wrap. For Python it is built with -DPRELOADED, for
// LD_PRELOAD, and needs glibc.

#include "soak/shortage.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

//------------------------------------------ bookkeeping ------------------------------------------

enum { MAX_LIVE = 1024 };

static _Atomic(uintptr_t) watched_begin, watched_end;
static atomic_size_t countdown, refusals;
static atomic_bool lasts;
static _Atomic(void*) live[MAX_LIVE];
static atomic_size_t places_used;

void shortage_plan(size_t nth, bool is_lasting) {
  countdown = nth;
  lasts = is_lasting;
}

void shortage_watch(uintptr_t begin, uintptr_t end) {
  watched_begin = begin;
  watched_end = end;
}

size_t shortage_refusals(void) {
  return refusals;
}

size_t shortage_live(void) {
  size_t count = 0;
  for (size_t i = 0; i < places_used; i++) count += live[i] != NULL;
  return count;
}

static bool is_watched(const void* caller) {
  return (uintptr_t)caller >= watched_begin && (uintptr_t)caller < watched_end;
}

// Counts a request from the code at `caller`, and returns whether it must fail.
static bool refuses(const void* caller) {
  if (!is_watched(caller) || !countdown) return false;
  bool is_due = countdown == 1;
  if (!is_due || !lasts) countdown--;
  if (!is_due) return false;
  refusals++;
  errno = ENOMEM;
  return true;
}

// Records a block as live, if watched code allocated it, and returns it.
static void* track(const void* caller, void* block) {
  if (!is_watched(caller) || !block || block == MAP_FAILED) return block;
  size_t place = 0;
  while (!atomic_compare_exchange_strong(&live[place], &(void*){NULL}, block)) {
    if (++place == MAX_LIVE) abort();
  }
  while (places_used <= place) places_used++;
  return block;
}

static void untrack(void* block) {
  for (size_t i = 0; block && i < places_used; i++) {
    if (live[i] == block) live[i] = NULL;
  }
}

//------------------------------------------- requests --------------------------------------------

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
#ifdef PRELOADED
#define OWN(name) name
#define HEAP(name) __libc_##name  // dlsym itself allocates
#define REAL(name) ((__typeof__(name)*)dlsym(RTLD_NEXT, #name))
#else
#define OWN(name) __wrap_##name
#define HEAP(name) __real_##name
#define REAL(name) __real_##name
__typeof__(aligned_alloc) __real_aligned_alloc;
__typeof__(mmap) __real_mmap;
__typeof__(munmap) __real_munmap;
__typeof__(mprotect) __real_mprotect;
__typeof__(open_memstream) __real_open_memstream;
__typeof__(pthread_create) __real_pthread_create;
#endif
__typeof__(malloc) HEAP(malloc);
__typeof__(calloc) HEAP(calloc);
__typeof__(free) HEAP(free);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#define CALLER __builtin_return_address(0)

void* OWN(malloc)(size_t size) {
  return refuses(CALLER) ? NULL : track(CALLER, HEAP(malloc)(size));
}

void* OWN(calloc)(size_t count, size_t size) {
  return refuses(CALLER) ? NULL : track(CALLER, HEAP(calloc)(count, size));
}

void* OWN(aligned_alloc)(size_t alignment, size_t size) {
  return refuses(CALLER) ? NULL : track(CALLER, REAL(aligned_alloc)(alignment, size));
}

void OWN(free)(void* block) {
  untrack(block);
  HEAP(free)(block);
}

void* OWN(mmap)(void* address, size_t size, int access, int flags, int file, off_t offset) {
  if (refuses(CALLER)) return MAP_FAILED;
  return track(CALLER, REAL(mmap)(address, size, access, flags, file, offset));
}

int OWN(munmap)(void* address, size_t size) {
  untrack(address);
  return REAL(munmap)(address, size);
}

int OWN(mprotect)(void* address, size_t size, int access) {
  return refuses(CALLER) ? -1 : REAL(mprotect)(address, size, access);
}

FILE* OWN(open_memstream)(char** text, size_t* size) {
  return refuses(CALLER) ? NULL : REAL(open_memstream)(text, size);
}

int OWN(pthread_create)(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
                        void* argument) {
  return refuses(CALLER) ? EAGAIN : REAL(pthread_create)(thread, attributes, run, argument);
}
