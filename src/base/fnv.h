// The 64-bit FNV-1a hash, for telling apart texts and arrays that are not kept.

#ifndef SHOAL_BASE_FNV_H_
#define SHOAL_BASE_FNV_H_

#include <stddef.h>
#include <stdint.h>

static inline uint64_t shoal_fnv1a(const void* bytes, size_t size) {
  uint64_t hash = 0xCBF29CE484222325;
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t*)bytes)[i]) * 0x100000001B3;
  return hash;
}

#endif  // SHOAL_BASE_FNV_H_
