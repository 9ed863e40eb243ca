// How the console is set up for one cartridge. Zero means the usual in every field.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_WIRING_H_
#define SHOAL_ENVS_ATARI_CONSOLE_WIRING_H_

#include "shoal/types.h"

typedef enum atari_controller {
  ATARI_JOYSTICK,
  ATARI_RIGHT_JOYSTICK,   // the player's is in the right port
  ATARI_PADDLES,          // in the left port
  ATARI_SWAPPED_PADDLES,  // in both ports, and the player has the second of the left pair
} atari_controller;

typedef struct atari_wiring {
  atari_controller controller;
  int32_t paddle_max;        // the highest resistance; usually 790196
  uint8_t first_line;        // of the picture; usually 34
  uint8_t height;            // usually 210
  bool has_no_hmove_blanks;  // HMOVE leaves no black bar at the left edge
  bool boots_at_difficulty_a;
} atari_wiring;

#endif  // SHOAL_ENVS_ATARI_CONSOLE_WIRING_H_
