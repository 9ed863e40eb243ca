// zlib's CRC-32, for small inputs.

#ifndef SHOAL_BASE_CRC_H_
#define SHOAL_BASE_CRC_H_

#include <stddef.h>
#include <stdint.h>

// Continues `crc`, which is 0 at the start.
static inline uint32_t shoal_crc32(uint32_t crc, const void* bytes, size_t size) {
  crc = ~crc;
  for (size_t i = 0; i < size; i++) {
    crc ^= ((const uint8_t*)bytes)[i];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
  }
  return ~crc;
}

#endif  // SHOAL_BASE_CRC_H_
