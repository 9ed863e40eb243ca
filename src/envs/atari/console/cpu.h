// The 6507 CPU: its registers and its interpreter.
//
// The 6507 is a 6502 with 13 address lines and no interrupt pins. It has an accumulator A, index
// registers X and Y, and a stack pointer S into page 1. The status flags are stored apart, and N
// and Z are evaluated lazily from the last result. The undocumented opcodes are emulated too.
//
// Timing is ALE's, not the hardware's: an instruction adds all of its cycles first and then makes
// its bus accesses, with almost none of the dummy ones. The JIT (translator.h) runs the
// common cases, and must match this interpreter exactly.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_CPU_H_
#define SHOAL_ENVS_ATARI_CONSOLE_CPU_H_

#include <stdint.h>

// Bits of the status register.
enum { CPU_INTERRUPT = 0x04, CPU_DECIMAL = 0x08, CPU_ALWAYS_SET = 0x30 };

// The N flag is set if `nz` has either of these bits. Bit 8 lets N and Z both be set, as BIT and
// PLP require.
enum { CPU_NEGATIVE_BITS = 0x180 };

typedef struct atari_cpu {
  uint16_t pc;
  uint16_t nz;  // the last result: Z is set if its low byte is zero
  uint8_t a;
  uint8_t x;
  uint8_t y;
  uint8_t s;
  uint8_t carry;      // 0 or 1
  uint8_t overflow;   // 0 or 1
  uint8_t modes;      // CPU_INTERRUPT and CPU_DECIMAL
  uint8_t bus;        // the last byte on the data bus, read or written
  uint8_t is_jammed;  // a JAM opcode has halted the CPU until the next reset
  uint8_t unused[3];
} atari_cpu;

struct atari_bus;

// Interprets one instruction.
void shoal_cpu_step(struct atari_bus* bus);

#endif  // SHOAL_ENVS_ATARI_CONSOLE_CPU_H_
