#include "envs/atari/console/controllers.h"

#include <math.h>

enum { PADDLE_MIN = 27450, PADDLE_MAX = 790196, PADDLE_STEP = 23000 };

static int32_t paddle_max(const atari_wiring* wiring) {
  return wiring->paddle_max ? wiring->paddle_max : PADDLE_MAX;
}

atari_inputs shoal_controllers_read(const atari_wiring* wiring, unsigned pressed, int32_t paddle,
                                    unsigned difficulty) {
  // a line reads 0 while it is pressed
  unsigned switches = pressed / ATARI_PRESS_RESET & 3;
  atari_inputs inputs = {
      .swchb = (uint8_t)(difficulty << 6 | (0x3F ^ switches)),
      .resistances = {ATARI_UNPLUGGED, ATARI_UNPLUGGED, ATARI_UNPLUGGED, ATARI_UNPLUGGED}};
  bool fires = pressed & ATARI_PRESS_FIRE;

  if (wiring->controller == ATARI_JOYSTICK || wiring->controller == ATARI_RIGHT_JOYSTICK) {
    int port = wiring->controller == ATARI_RIGHT_JOYSTICK;
    inputs.swcha = (uint8_t) ~((pressed & 15) << (port ? 0 : 4));
    inputs.fires[port] = fires;
  } else {
    int own = wiring->controller == ATARI_SWAPPED_PADDLES;
    inputs.swcha = (uint8_t) ~((unsigned)fires << (7 - own));
    inputs.resistances[own] = paddle;
    inputs.resistances[!own] = paddle ? shoal_paddle_centre(wiring) : 0;
    if (own) inputs.resistances[2] = inputs.resistances[3] = 0;
  }
  return inputs;
}

int32_t shoal_paddle_centre(const atari_wiring* wiring) {
  return (PADDLE_MIN + paddle_max(wiring)) / 2;
}

int32_t shoal_paddle_turn(const atari_wiring* wiring, int32_t paddle, unsigned pressed,
                          float strength) {
  // no step is larger than the whole range, whatever the strength
  double step = PADDLE_STEP * fabs((double)strength);
  int64_t whole_step = step < INT32_MAX ? (int64_t)step : INT32_MAX;
  int64_t turned = paddle;
  if (pressed & ATARI_PRESS_LEFT) turned += whole_step;
  if (pressed & ATARI_PRESS_RIGHT) turned -= whole_step;
  if (turned < PADDLE_MIN) return PADDLE_MIN;
  return turned > paddle_max(wiring) ? paddle_max(wiring) : (int32_t)turned;
}
