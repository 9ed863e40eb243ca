// The DPC (Display Processor Chip) in Pitfall II's cartridge.
//
// It has 2K of graphics ROM, which the CPU reads through eight data fetchers. A fetcher is an
// 11-bit counter that addresses the graphics and counts down on each read. Its flag turns on when
// the counter's low byte equals `top` and off when it equals `bottom`, and can mask the data, which
// clips a sprite vertically. In music mode an oscillator clocks the last three fetchers instead,
// and their flags are square waves. The chip also has an 8-bit random number generator. Its
// registers are read at $1000 to $103F, and written at $1040 to $107F.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_DPC_H_
#define SHOAL_ENVS_ATARI_CONSOLE_DPC_H_

#include <stdint.h>

enum { DPC_GRAPHICS_BYTES = 2048 };

typedef struct atari_fetcher {
  uint16_t counter;
  uint8_t top;
  uint8_t bottom;
  uint8_t flag;         // 0 or 0xFF
  uint8_t makes_music;  // music mode; only in fetchers 5 to 7
} atari_fetcher;

typedef struct atari_dpc {
  double music_fraction;  // the fraction of an oscillator tick left over from the last update
  int32_t music_cycle;    // the CPU cycle of that update
  uint8_t random;         // the random number generator's shift register
  uint8_t unused[3];
  atari_fetcher fetchers[8];
} atari_dpc;

// Advances the random number generator, a linear-feedback shift register. Every write to the
// cartridge does so, and every read outside plain ROM.
static inline void dpc_clock_random(atari_dpc* dpc) {
  dpc->random = (uint8_t)(dpc->random << 1 | !__builtin_parity(dpc->random & 0xB8));
}

// Reads the register at `offset`, which is below 0x40, at CPU cycle `now`.
uint8_t shoal_dpc_read(atari_dpc* dpc, const uint8_t* graphics, unsigned offset, int32_t now);

// Writes the register at `offset` in the cartridge's 4K. Any other offset is ignored.
void shoal_dpc_write(atari_dpc* dpc, unsigned offset, uint8_t value);

#endif  // SHOAL_ENVS_ATARI_CONSOLE_DPC_H_
