// The Atari 2600 console, which ties the chips together and runs them a frame at a time.
//
// A 6507 CPU (cpu.h) runs the program in the cartridge (cartridge.h) with 128 bytes of RAM. The
// RIOT (riot.h) has a timer and the ports for joysticks and switches. The TIA (tia.h) has no frame
// buffer, so the program rewrites its registers as the beam scans. A scanline takes 76 CPU cycles,
// and the program itself ends each frame, by pulsing VSYNC. A frame that reaches
// ATARI_MAX_INSTRUCTIONS first is suspended, and the next call continues it.
//
// The reference is ALE. Wherever ALE differs from the hardware, this emulator follows ALE.
//
// An atari_machine is constant and shared by a pool's envs. Each env has an atari_console, which is
// plain data, and two screens (screens.h).

#ifndef SHOAL_ENVS_ATARI_CONSOLE_CONSOLE_H_
#define SHOAL_ENVS_ATARI_CONSOLE_CONSOLE_H_

#include "envs/atari/console/cartridge.h"
#include "envs/atari/console/controllers.h"
#include "envs/atari/console/cpu.h"
#include "envs/atari/console/riot.h"
#include "envs/atari/console/screens.h"

enum { ATARI_RAM_BYTES = 128 };

// A console's mutable state, apart from its screens. Times are CPU cycles from the start of the
// frame's scanline 0.
typedef struct atari_console {
  uint8_t ram[ATARI_RAM_BYTES];
  atari_cpu cpu;
  atari_riot riot;
  atari_tia tia;
  int32_t now;  // the current cycle

  // the TIA state that affects the CPU at once, and so cannot wait for the log's replay
  int32_t frame_cycle;      // when the frame began
  int32_t vsync_cycle;      // when VSYNC was last turned on
  int32_t release_cycle;    // when the paddles' capacitors last began to charge
  uint8_t has_vsync;        // VSYNC was turned on, and has not yet ended a frame
  uint8_t grounds_paddles;  // VBLANK's bit 7, which discharges the paddles' capacitors

  uint8_t screen;         // the index of the screen being drawn, 0 or 1
  uint8_t is_mid_frame;   // the last frame did not end, and the next run continues it
  uint8_t was_greyed;     // the rest of such a frame was greyed, which ALE does once
  uint8_t had_odd_lines;  // the last complete frame had an odd number of scanlines
  uint8_t unused[2];

  atari_cartridge cartridge;
  shoal_twister rng;  // randomizes RAM and the timer at start-up; the same for every env seed
  uint32_t padding;
} atari_console;

// The constant part of a console, with its cartridge. It does not change once it is open.
typedef struct atari_machine {
  atari_picture picture;
  atari_rom rom;
  atari_properties properties;
  bool is_pal;
  const atari_tia_chip* tia;              // the variant for the chosen instruction set
  struct atari_translation* translation;  // the JIT's code; NULL if the CPU is only interpreted
  atari_console loaded;                   // the state after ALE's ROM loading
} atari_machine;

// Completes a machine whose `rom` and `properties` are set. It runs the game for 60 frames, to tell
// PAL from NTSC.
shoal_status shoal_machine_open(atari_machine* machine, shoal_isa isa, shoal_error* error);
void shoal_machine_close(atari_machine* machine);

// Resets the chips and clears the screens. The console's RAM keeps its contents.
void shoal_console_reset(const atari_machine* machine, atari_console* console,
                         atari_screens* screens);

// Runs one frame. `needs_pixels` hints that its screen will be read: a wrong hint costs time, but
// does not change the result.
void shoal_console_run(const atari_machine* machine, atari_console* console, atari_screens* screens,
                       const atari_inputs* inputs, bool needs_pixels);

#endif  // SHOAL_ENVS_ATARI_CONSOLE_CONSOLE_H_
