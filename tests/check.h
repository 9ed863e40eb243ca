// Assertions and small helpers for the C tests.

#ifndef SHOAL_TESTS_CHECK_H_
#define SHOAL_TESTS_CHECK_H_

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "shoal/random.h"

static inline _Noreturn void fail_at(const char* condition, const char* file, int line) {
  (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
  abort();
}

// The branch is in the macro because the static analyzer follows calls only a few deep.
#define CHECK(condition) ((condition) ? (void)0 : fail_at(#condition, __FILE__, __LINE__))
#define CHECK_OK(call) CHECK((call) == SHOAL_OK)

// Checks that a call, which passes `&error`, fails with this status and mentions `words`.
#define CHECK_FAILS(call, status, words)         \
  do {                                           \
    shoal_error error = {""};                    \
    CHECK((call) == (status));                   \
    CHECK(strstr(error.message, words) != NULL); \
  } while (0)

static inline bool same_bytes(const void* a, const void* b, size_t size) {
  return memcmp(a, b, size) == 0;
}

// Returns a random number below `end`, or 0 if `end` is 0.
static inline size_t draw_below(shoal_random* random, size_t end) {
  return end ? shoal_random_bits(random) % end : 0;
}

static inline void sleep_ms(long milliseconds) {
  nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

static inline pthread_t start_thread(void* (*run)(void*), void* argument) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, run, argument) == 0);
  return thread;
}

// Runs `run(argument)` on several threads at once, and waits for them.
static inline void run_together(int count, void* (*run)(void*), void* argument) {
  pthread_t threads[16];
  for (int i = 0; i < count; i++) threads[i] = start_thread(run, argument);
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

#endif  // SHOAL_TESTS_CHECK_H_
