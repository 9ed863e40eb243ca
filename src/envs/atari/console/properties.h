// Cartridge properties: how the console is set up for one game. Zero selects each field's default.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_PROPERTIES_H_
#define SHOAL_ENVS_ATARI_CONSOLE_PROPERTIES_H_

#include "shoal/types.h"

typedef enum atari_controller {
  ATARI_JOYSTICK,
  ATARI_RIGHT_JOYSTICK,   // the agent's joystick is in the right port
  ATARI_PADDLES,          // in the left port
  ATARI_SWAPPED_PADDLES,  // in both ports, and the agent has the second of the left pair
} atari_controller;

typedef struct atari_properties {
  atari_controller controller;
  int32_t paddle_max;          // the paddle's highest resistance; default 790196
  uint8_t first_line;          // the first visible scanline; default 34
  uint8_t height;              // visible scanlines; default 210, or 250 for PAL
  bool has_no_hmove_blanks;    // HMOVE leaves no black bar at the left edge
  bool boots_at_difficulty_a;  // both difficulty switches are at A while the ROM is loaded
} atari_properties;

#endif  // SHOAL_ENVS_ATARI_CONSOLE_PROPERTIES_H_
