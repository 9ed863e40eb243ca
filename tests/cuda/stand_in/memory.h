// Device memory and pinned memory, as a table of regions of the host's.
//
// A pinned region's address is the host's own. A device's has the device's number in its top bits,
// so that the host faults if it dereferences one.

#ifndef SHOAL_TESTS_STAND_IN_MEMORY_H_
#define SHOAL_TESTS_STAND_IN_MEMORY_H_

#include "cuda/stand_in/basics.h"

enum { DEVICE_SHIFT = 52 };

typedef struct region {
  uint64_t address;
  size_t bytes;
  uint8_t* memory;
  CUcontext context;  // NULL if it is pinned
} region;

static inline bool is_on_a_device(uint64_t address) {
  return address >> DEVICE_SHIFT != 0;
}

static inline bool holds(const region* own, uint64_t address, size_t bytes) {
  return address - own->address < own->bytes && bytes <= own->bytes - (address - own->address);
}

// Returns the region that holds all of these bytes, or NULL.
const region* find_region(uint64_t address, size_t bytes);

// Returns whether an address is of the host's ordinary memory, which a device cannot reach.
static inline bool is_pageable(uint64_t address) {
  return !is_on_a_device(address) && !find_region(address, 1);
}

// Gives a module's variable zeroed memory, which is never freed.
const region* add_variable(size_t bytes, CUcontext context);

// Counts bytes that watched work moves between a device and pinned memory.
void count_crossing(size_t bytes, bool is_down);

#endif  // SHOAL_TESTS_STAND_IN_MEMORY_H_
