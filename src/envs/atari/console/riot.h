// The RIOT's timer and its one writable port register, as ALE emulates them.
//
// The timer does not tick. It keeps the cycle at which it runs out, and a read works back from
// that.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_RIOT_H_
#define SHOAL_ENVS_ATARI_CONSOLE_RIOT_H_

#include <stdint.h>

// The low three bits of an address.
enum { RIOT_SWCHA, RIOT_SWACNT, RIOT_SWCHB, RIOT_SWBCNT, RIOT_INTIM, RIOT_TIMINT };

typedef struct atari_riot {
  int32_t last_cycle;  // the last one before the timer runs out
  uint8_t start;       // the value that it was given
  uint8_t shift;       // the log of its interval
  uint8_t was_read_late;
  uint8_t lateness;  // of that read
  uint8_t swacnt;
  uint8_t unused[3];
} atari_riot;

static inline int32_t riot_span(const atari_riot* riot) {
  return riot->start << (riot->shift & 15);
}

static inline void riot_start_timer(atari_riot* riot, uint8_t value, uint8_t shift, int32_t now) {
  riot->start = value;
  riot->shift = shift;
  riot->last_cycle = now + riot_span(riot);
  riot->was_read_late = 0;
}

static inline void riot_write(atari_riot* riot, unsigned address, uint8_t value, int32_t now) {
  static const uint8_t shifts[4] = {0, 3, 6, 10};
  if ((address & 7) == RIOT_SWACNT) riot->swacnt = value;
  if ((address & 0x14) == 0x14) riot_start_timer(riot, value, shifts[address & 3], now);
}

// Once it has been read late, ALE's timer goes on at the same interval, offset by that lateness.
static inline uint8_t riot_read_timer(atari_riot* riot, int32_t now) {
  int32_t left = riot->last_cycle - now;
  if (left == riot_span(riot)) return (uint8_t)left;  // fetched as an opcode, in the same cycle
  if (left >= 0) return (uint8_t)(left >> (riot->shift & 15));
  if (left < -1 && !riot->was_read_late) {
    riot->was_read_late = 1;
    riot->lateness = (uint8_t)-left;
  }
  return riot->was_read_late ? (uint8_t)(-(~left >> (riot->shift & 15)) - riot->lateness) : 0xFF;
}

static inline uint8_t riot_read_flag(const atari_riot* riot, int32_t now) {
  int32_t left = riot->last_cycle - now;
  if (left == riot_span(riot)) return riot->shift ? 0x80 : 0;
  return left < 0 && !riot->was_read_late ? 0x80 : 0;
}

// Follows a clock that has been put back. Long after it ran out, the timer repeats itself.
static inline void riot_rewind(atari_riot* riot, int32_t cycles) {
  riot->last_cycle -= cycles;
  if (riot->last_cycle < -(1 << 30)) riot->last_cycle += 1 << 29;
}

#endif  // SHOAL_ENVS_ATARI_CONSOLE_RIOT_H_
