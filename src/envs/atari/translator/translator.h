// Translates a ROM into machine code for this processor, in memory, when a pool is made.
//
// Every byte of the ROM is translated as if an instruction began there, so nothing is discovered
// while playing and the result is constant. Translated code does the common cases exactly as the
// interpreter would. Before anything else it stops, and the interpreter does that one instruction.

#ifndef SHOAL_ENVS_ATARI_TRANSLATOR_TRANSLATOR_H_
#define SHOAL_ENVS_ATARI_TRANSLATOR_TRANSLATOR_H_

#include "envs/atari/console/bus.h"

typedef struct atari_translation atari_translation;

// Returns NULL if there is no translator for this processor, or the system forbids new code.
atari_translation* shoal_translation_open(const atari_rom* rom);

// NULL is ignored.
void shoal_translation_close(atari_translation* translation);

// Runs any number of instructions, perhaps none, but never the last of a frame.
void shoal_translation_run(const atari_translation* translation, atari_bus* bus);

#endif  // SHOAL_ENVS_ATARI_TRANSLATOR_TRANSLATOR_H_
