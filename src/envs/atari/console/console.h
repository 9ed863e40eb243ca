// The Atari 2600, as ALE emulates it. That is not quite the hardware, and ALE is what counts here.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_CONSOLE_H_
#define SHOAL_ENVS_ATARI_CONSOLE_CONSOLE_H_

#include "envs/atari/console/cartridge.h"
#include "envs/atari/console/controllers.h"
#include "envs/atari/console/cpu.h"
#include "envs/atari/console/riot.h"
#include "envs/atari/console/screens.h"

enum { ATARI_RAM_BYTES = 128 };

// All of a console's state but its screens. Cycles count from the start of the frame's line 0.
typedef struct atari_console {
  uint8_t ram[ATARI_RAM_BYTES];
  atari_cpu cpu;
  atari_riot riot;
  atari_tia tia;
  int32_t now;

  // the side of the TIA that the CPU notices at once
  int32_t frame_cycle;    // when the frame began
  int32_t vsync_cycle;    // when VSYNC was last turned on,
  int32_t release_cycle;  // and the paddles' capacitors last began to charge
  uint8_t has_vsync;
  uint8_t grounds_paddles;

  uint8_t screen;         // which of the two is being drawn
  uint8_t is_mid_frame;   // the last frame ran out of instructions, and the next continues it
  uint8_t was_greyed;     // ALE greys what such a frame has not reached, once
  uint8_t had_odd_lines;  // in the last whole frame
  uint8_t unused[2];

  atari_cartridge cartridge;
  shoal_twister noise;  // fills RAM and starts the timer; the same for every seed
  uint32_t padding;
} atari_console;

// A console with a cartridge in it. Constant once open.
typedef struct atari_machine {
  atari_picture picture;
  atari_rom rom;
  atari_wiring wiring;
  bool is_pal;
  const atari_tia_chip* tia;
  struct atari_translation* translation;  // NULL where the CPU is interpreted
  atari_console loaded;                   // the state in which ALE's loading leaves a console
} atari_machine;

// Fills a machine whose `rom` and `wiring` are set. It runs the game briefly, to tell PAL from
// NTSC.
shoal_status shoal_machine_open(atari_machine* machine, shoal_isa isa, shoal_error* error);
void shoal_machine_close(atari_machine* machine);

// Resets the chips. RAM keeps what it held.
void shoal_console_reset(const atari_machine* machine, atari_console* console,
                         atari_screens* screens);

// Runs one frame. It is cheaper if `is_wanted` says truly whether its screen will be looked at.
void shoal_console_run(const atari_machine* machine, atari_console* console, atari_screens* screens,
                       const atari_inputs* inputs, bool is_wanted);

#endif  // SHOAL_ENVS_ATARI_CONSOLE_CONSOLE_H_
