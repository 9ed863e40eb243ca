// The RIOT (6532 RAM, I/O and timer): its interval timer and its port A direction register.
//
// A program starts the timer by writing a count to TIM1T, TIM8T, TIM64T or T1024T. The count then
// falls by one every 1, 8, 64 or 1024 cycles. INTIM reads the count, and bit 7 of TIMINT tells
// whether it has expired. Games use it to time the vertical blank.
//
// The timer is not ticked here. It stores the cycle at which it expires, and a read computes the
// count from that. After expiry it behaves as ALE's does, not as the hardware's. The RIOT's RAM is
// in atari_console, and its ports' inputs come from controllers.h.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_RIOT_H_
#define SHOAL_ENVS_ATARI_CONSOLE_RIOT_H_

#include <stdint.h>

// The registers, by the low three bits of the address.
enum { RIOT_SWCHA, RIOT_SWACNT, RIOT_SWCHB, RIOT_SWBCNT, RIOT_INTIM, RIOT_TIMINT };

typedef struct atari_riot {
  int32_t last_cycle;     // the last cycle before the timer expires
  uint8_t start;          // the count that was written
  uint8_t shift;          // log2 of the interval in cycles: 0, 3, 6 or 10
  uint8_t was_read_late;  // INTIM has been read more than one cycle after `last_cycle`
  uint8_t lateness;       // by how many cycles, the first time, modulo 256
  uint8_t swacnt;         // port A's direction register, which is only read back
  uint8_t unused[3];
} atari_riot;

// Returns the timer's whole duration, in cycles.
static inline int32_t riot_span(const atari_riot* riot) {
  return riot->start << (riot->shift & 15);
}

static inline void riot_start_timer(atari_riot* riot, uint8_t value, uint8_t shift, int32_t now) {
  riot->start = value;
  riot->shift = shift;
  riot->last_cycle = now + riot_span(riot);
  riot->was_read_late = 0;
}

// Writes SWACNT or starts the timer. Writes to the other registers are ignored.
static inline void riot_write(atari_riot* riot, unsigned address, uint8_t value, int32_t now) {
  static const uint8_t shifts[4] = {0, 3, 6, 10};
  if ((address & 7) == RIOT_SWACNT) riot->swacnt = value;
  if ((address & 0x14) == 0x14) riot_start_timer(riot, value, shifts[address & 3], now);
}

// Reads INTIM. After a late read, ALE's timer keeps counting at the same interval, offset by that
// read's lateness.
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

// Reads TIMINT, whose bit 7 is set from expiry until a late read of INTIM.
static inline uint8_t riot_read_flag(const atari_riot* riot, int32_t now) {
  int32_t left = riot->last_cycle - now;
  if (left == riot_span(riot)) return riot->shift ? 0x80 : 0;
  return left < 0 && !riot->was_read_late ? 0x80 : 0;
}

// Adjusts the timer after `cycles` were subtracted from the cycle counter. An expired timer is
// periodic, so a very old expiry is moved forward by whole periods, before it can overflow.
static inline void riot_rewind(atari_riot* riot, int32_t cycles) {
  riot->last_cycle -= cycles;
  if (riot->last_cycle < -(1 << 30)) riot->last_cycle += 1 << 29;
}

#endif  // SHOAL_ENVS_ATARI_CONSOLE_RIOT_H_
