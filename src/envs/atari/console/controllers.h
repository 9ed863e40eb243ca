// Joysticks, paddles and the console's switches, as the CPU reads them during one frame.
//
// Joystick directions and paddle buttons are bits of the RIOT's port A, and the switches are bits
// of port B. A joystick's button is a TIA input. A paddle is a variable resistor that charges a
// capacitor, and a game finds its position by timing the charge, at another TIA input.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_CONTROLLERS_H_
#define SHOAL_ENVS_ATARI_CONSOLE_CONTROLLERS_H_

#include "envs/atari/console/properties.h"

// One bit for each button or switch. The directions are in the order of their bits in SWCHA.
enum {
  ATARI_PRESS_UP = 1,
  ATARI_PRESS_DOWN = 2,
  ATARI_PRESS_LEFT = 4,
  ATARI_PRESS_RIGHT = 8,
  ATARI_PRESS_FIRE = 16,
  ATARI_PRESS_RESET = 32,
  ATARI_PRESS_SELECT = 64,
};

enum { ATARI_UNPLUGGED = -1 };

typedef struct atari_inputs {
  uint8_t swcha;           // port A: joystick directions and paddle buttons
  uint8_t swchb;           // port B: RESET, SELECT and the difficulty switches
  bool fires[2];           // whether the joystick's button is down, by port
  int32_t resistances[4];  // of the paddles, or ATARI_UNPLUGGED
} atari_inputs;

// Returns the inputs while the ATARI_PRESS bits in `pressed` are held. `paddle` is the resistance
// of the agent's paddle; 0 gives every paddle no resistance, as during start-up. `difficulty` has a
// bit for each difficulty switch.
atari_inputs shoal_controllers_read(const atari_properties* properties, unsigned pressed,
                                    int32_t paddle, unsigned difficulty);

// Returns the resistance of a paddle at the middle of its range.
int32_t shoal_paddle_centre(const atari_properties* properties);

// Returns the paddle's resistance after one frame of pressing left or right.
int32_t shoal_paddle_turn(const atari_properties* properties, int32_t paddle, unsigned pressed,
                          float strength);

#endif  // SHOAL_ENVS_ATARI_CONSOLE_CONTROLLERS_H_
