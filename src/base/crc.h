// The CRC-32 checksum, as zlib computes it. It goes bit by bit with no table, for small inputs.

#ifndef SHOAL_BASE_CRC_H_
#define SHOAL_BASE_CRC_H_

#include <stddef.h>
#include <stdint.h>

// Returns the checksum `crc` extended by `size` more bytes. Start with 0.
static inline uint32_t shoal_crc32(uint32_t crc, const void* bytes, size_t size) {
  crc = ~crc;
  for (size_t i = 0; i < size; i++) {
    crc ^= ((const uint8_t*)bytes)[i];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
  }
  return ~crc;
}

#endif  // SHOAL_BASE_CRC_H_
