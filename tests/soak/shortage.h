// Fault injection for allocations: wrappers that make the nth request fail, and count leaks.
//
// A request is for memory, for a mapping or a change to one, for a memory stream or for a thread.

#ifndef SHOAL_TESTS_SHORTAGE_H_
#define SHOAL_TESTS_SHORTAGE_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Refuses the nth request from now, or none for 0. A lasting shortage refuses all later ones too.
void shortage_plan(size_t nth, bool is_lasting);

// Only requests from code between these addresses count. Both zero means none.
void shortage_watch(uintptr_t begin, uintptr_t end);

// Returns how many requests have been refused since the process started.
size_t shortage_refusals(void);

// Returns how many of the watched code's blocks and mappings are still allocated.
size_t shortage_live(void);

#endif  // SHOAL_TESTS_SHORTAGE_H_
