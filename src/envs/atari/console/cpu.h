// The 6507 processor, as ALE emulates it: an instruction takes all of its cycles first, and then
// makes its accesses, with almost none of the hardware's dummy ones.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_CPU_H_
#define SHOAL_ENVS_ATARI_CONSOLE_CPU_H_

#include <stdint.h>

// Bits of the status register.
enum { CPU_INTERRUPT = 0x04, CPU_DECIMAL = 0x08, CPU_ALWAYS_SET = 0x30 };

// N is set if `nz` has either of these bits. The higher lets N and Z both be set.
enum { CPU_NEGATIVE_BITS = 0x180 };

typedef struct atari_cpu {
  uint16_t pc;
  uint16_t nz;  // the last result: Z is set if its low byte is zero
  uint8_t a;
  uint8_t x;
  uint8_t y;
  uint8_t s;
  uint8_t carry;     // 0 or 1
  uint8_t overflow;  // 0 or 1
  uint8_t modes;     // CPU_INTERRUPT and CPU_DECIMAL
  uint8_t bus;       // the last byte read or written
  uint8_t is_jammed;
  uint8_t unused[3];
} atari_cpu;

struct atari_bus;

// Interprets one instruction.
void shoal_cpu_step(struct atari_bus* bus);

#endif  // SHOAL_ENVS_ATARI_CONSOLE_CPU_H_
