// Joysticks, paddles and the console's switches: what the CPU reads from them during one frame.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_CONTROLLERS_H_
#define SHOAL_ENVS_ATARI_CONSOLE_CONTROLLERS_H_

#include "envs/atari/console/wiring.h"

// The directions are in the order of their lines.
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
  uint8_t swcha;
  uint8_t swchb;
  bool fires[2];           // by port
  int32_t resistances[4];  // of the paddles, or ATARI_UNPLUGGED
} atari_inputs;

// Returns the inputs while some ATARI_PRESS bits are held. The paddles are as during start-up, with
// no resistance, if `paddle` is 0. `difficulty` has a bit for each switch.
atari_inputs shoal_controllers_read(const atari_wiring* wiring, unsigned pressed, int32_t paddle,
                                    unsigned difficulty);

int32_t shoal_paddle_centre(const atari_wiring* wiring);

// Returns the paddle's resistance after one frame of pressing left or right.
int32_t shoal_paddle_turn(const atari_wiring* wiring, int32_t paddle, unsigned pressed,
                          float strength);

#endif  // SHOAL_ENVS_ATARI_CONSOLE_CONTROLLERS_H_
