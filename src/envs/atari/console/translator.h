// The JIT compiler, which translates a ROM's 6507 code to x86-64 in memory when a pool is made.
//
// Every byte of the ROM is translated as if an instruction began there. Nothing is discovered or
// compiled during play, so the code is constant and all threads share it. It keeps the 6507's
// registers in x86 registers, and appends TIA accesses straight to the log.
//
// Generated code handles the common cases exactly as the interpreter (cpu.h) would. Before
// anything else, such as a bank switch, decimal arithmetic or an undocumented opcode, it exits, and
// the interpreter runs that one instruction.
//
// This is the console's interface to it. In the folder translator/, translator.c lays the code out,
// instructions.c and accesses.c emit it, and x86.h encodes it.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_TRANSLATOR_H_
#define SHOAL_ENVS_ATARI_CONSOLE_TRANSLATOR_H_

#include "envs/atari/console/bus.h"

typedef struct atari_translation atari_translation;

// Compiles a ROM. Returns NULL if the processor is not x86-64, memory runs out, or the system
// forbids generated code. The interpreter then does all the work.
atari_translation* shoal_translation_open(const atari_rom* rom);

// Frees the code. NULL is ignored.
void shoal_translation_close(atari_translation* translation);

// Runs generated code from the current program counter until it exits. That may be after no
// instructions at all, and is always before a frame's last.
void shoal_translation_run(const atari_translation* translation, atari_bus* bus);

#endif  // SHOAL_ENVS_ATARI_CONSOLE_TRANSLATOR_H_
