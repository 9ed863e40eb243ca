// Helpers for every file of the stand-in: aborting at a misuse, and allocation that cannot fail.

#ifndef SHOAL_TESTS_STAND_IN_BASICS_H_
#define SHOAL_TESTS_STAND_IN_BASICS_H_

// The driver's functions are the library's exports.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "check.h"

// Aborts the process with a message, for a misuse. An error code could be ignored.
#define STOP(...)                                                              \
  ((void)fputs("CUDA stand-in: ", stderr), (void)fprintf(stderr, __VA_ARGS__), \
   (void)fputc('\n', stderr), abort())

#define LENGTH(array) (sizeof(array) / sizeof *(array))

static inline void* zeroed(size_t bytes) {
  void* memory = calloc(1, bytes ? bytes : 1);
  CHECK(memory != NULL);
  return memory;
}

// Returns an array with room for one more item. Its capacity is the next power of two.
static inline void* with_room(void* items, size_t count, size_t item_bytes) {
  if (count & (count - 1)) return items;
  items = realloc(items, (count ? 2 * count : 1) * item_bytes);
  CHECK(items != NULL);
  return items;
}

#define LIST(type)           \
  struct {                   \
    __typeof__(type)* items; \
    size_t count;            \
  }

// Adds an item to a LIST.
#define APPEND(list, ...)                                                                       \
  do {                                                                                          \
    (list).items = with_room((list).items, (list).count, sizeof(__typeof__(*(list).items)[1])); \
    (list).items[(list).count] = (__VA_ARGS__);                                                 \
    (list).count++;                                                                             \
  } while (0)

static inline size_t round_up(size_t size, size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

#endif  // SHOAL_TESTS_STAND_IN_BASICS_H_
