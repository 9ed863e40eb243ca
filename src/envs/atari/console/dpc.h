// The DPC, the chip in Pitfall II's cartridge: eight graphics fetchers, three of which also make
// music, and a random byte.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_DPC_H_
#define SHOAL_ENVS_ATARI_CONSOLE_DPC_H_

#include <stdint.h>

enum { DPC_GRAPHICS_BYTES = 2048 };

typedef struct atari_fetcher {
  uint16_t counter;
  uint8_t top;
  uint8_t bottom;
  uint8_t flag;  // 0 or 0xFF
  uint8_t makes_music;
} atari_fetcher;

typedef struct atari_dpc {
  double music_fraction;  // of one tick of the oscillator
  int32_t music_cycle;    // when that was last worked out
  uint8_t random;
  uint8_t unused[3];
  atari_fetcher fetchers[8];
} atari_dpc;

// Moves the random byte on, as every access that the chip notices does.
static inline void dpc_stir(atari_dpc* dpc) {
  dpc->random = (uint8_t)(dpc->random << 1 | !__builtin_parity(dpc->random & 0xB8));
}

// Reads an offset below 0x40.
uint8_t shoal_dpc_read(atari_dpc* dpc, const uint8_t* graphics, unsigned offset, int32_t now);

void shoal_dpc_write(atari_dpc* dpc, unsigned offset, uint8_t value);

#endif  // SHOAL_ENVS_ATARI_CONSOLE_DPC_H_
