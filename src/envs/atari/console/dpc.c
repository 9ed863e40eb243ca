#include "envs/atari/console/dpc.h"

enum { FIRST_VOICE = 5, COUNTER_MASK = DPC_GRAPHICS_BYTES - 1 };

static void set_low_byte(atari_fetcher* fetcher, int low) {
  fetcher->counter = (uint16_t)((fetcher->counter & 0x700) | (low & 0xFF));
}

// Advances a fetcher in music mode by some oscillator ticks. It counts down from `top` and wraps.
static void tick(atari_fetcher* voice, int ticks) {
  if (ticks > voice->top) ticks %= voice->top + 1;  // seldom, and dividing is slow
  int low = (voice->counter & 0xFF) - ticks;
  if (low < 0) low += voice->top + 1;
  if (voice->top == 0) low = 0;
  if (low <= voice->top) voice->flag = 0xFF;
  if (low <= voice->bottom) voice->flag = 0;
  set_low_byte(voice, low);
}

// Advances the music to cycle `now`, and returns the three voices' mixed amplitude. No sound is
// played, but the game can read this value.
static uint8_t read_music(atari_dpc* dpc, int32_t now) {
  uint32_t cycles = (uint32_t)now - (uint32_t)dpc->music_cycle;
  double ticks = 15750.0 * cycles / 1193191.66666667 + dpc->music_fraction;
  int whole = ticks >= 0 && ticks < INT32_MAX ? (int)ticks : 0;
  dpc->music_cycle = now;
  dpc->music_fraction = ticks - whole;

  unsigned loudness = 0;
  for (unsigned i = FIRST_VOICE; i < 8; i++) {
    atari_fetcher* voice = &dpc->fetchers[i];
    if (voice->makes_music && whole > 0) tick(voice, whole);
    if (voice->makes_music && voice->flag) loudness += i - 1;
  }
  return (uint8_t)loudness;
}

uint8_t shoal_dpc_read(atari_dpc* dpc, const uint8_t* graphics, unsigned offset, int32_t now) {
  atari_fetcher* fetcher = &dpc->fetchers[offset & 7];
  if ((fetcher->counter & 0xFF) == fetcher->bottom) fetcher->flag = 0;
  if ((fetcher->counter & 0xFF) == fetcher->top) fetcher->flag = 0xFF;

  // the registers, in groups of eight: random number or music, data, masked data, and last the flag
  uint8_t value = graphics[~fetcher->counter & COUNTER_MASK];
  switch (offset >> 3) {
    case 0: value = offset < 4 ? dpc->random : read_music(dpc, now); break;
    case 1: break;
    case 2: value &= fetcher->flag; break;
    case 7: value = fetcher->flag; break;
    default: value = 0;
  }
  if (!fetcher->makes_music) fetcher->counter = (fetcher->counter - 1) & COUNTER_MASK;
  return value;
}

void shoal_dpc_write(atari_dpc* dpc, unsigned offset, uint8_t value) {
  atari_fetcher* fetcher = &dpc->fetchers[offset & 7];
  // the registers, in groups of eight: top, bottom, counter low, counter high, and the RNG's reset
  switch (offset & ~7U) {
    case 0x40:
      fetcher->top = value;
      fetcher->flag = 0;
      break;
    case 0x48: fetcher->bottom = value; break;
    case 0x50: set_low_byte(fetcher, fetcher->makes_music ? fetcher->top : value); break;
    case 0x58:
      fetcher->counter = (uint16_t)((value & 7) << 8 | (fetcher->counter & 0xFF));
      fetcher->makes_music = (offset & 7) >= FIRST_VOICE && value & 0x10;
      break;
    case 0x70: dpc->random = 1; break;
    default: break;
  }
}
