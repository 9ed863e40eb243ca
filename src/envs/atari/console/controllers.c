#include "envs/atari/console/controllers.h"

#include <math.h>

// Paddle resistances: the default range, and the change in one frame at full strength.
enum { PADDLE_MIN = 27450, PADDLE_MAX = 790196, PADDLE_STEP = 23000 };

static int32_t paddle_max(const atari_properties* properties) {
  return properties->paddle_max ? properties->paddle_max : PADDLE_MAX;
}

atari_inputs shoal_controllers_read(const atari_properties* properties, unsigned pressed,
                                    int32_t paddle, unsigned difficulty) {
  // the ports are active low: a bit reads 0 while its button is pressed
  unsigned switches = pressed / ATARI_PRESS_RESET & 3;
  atari_inputs inputs = {
      .swchb = (uint8_t)(difficulty << 6 | (0x3F ^ switches)),
      .resistances = {ATARI_UNPLUGGED, ATARI_UNPLUGGED, ATARI_UNPLUGGED, ATARI_UNPLUGGED}};
  bool fires = pressed & ATARI_PRESS_FIRE;

  if (properties->controller == ATARI_JOYSTICK || properties->controller == ATARI_RIGHT_JOYSTICK) {
    int port = properties->controller == ATARI_RIGHT_JOYSTICK;
    inputs.swcha = (uint8_t) ~((pressed & 15) << (port ? 0 : 4));
    inputs.fires[port] = fires;
  } else {
    int own = properties->controller == ATARI_SWAPPED_PADDLES;
    inputs.swcha = (uint8_t) ~((unsigned)fires << (7 - own));
    inputs.resistances[own] = paddle;
    inputs.resistances[!own] = paddle ? shoal_paddle_centre(properties) : 0;
    if (own) inputs.resistances[2] = inputs.resistances[3] = 0;
  }
  return inputs;
}

int32_t shoal_paddle_centre(const atari_properties* properties) {
  return (PADDLE_MIN + paddle_max(properties)) / 2;
}

int32_t shoal_paddle_turn(const atari_properties* properties, int32_t paddle, unsigned pressed,
                          float strength) {
  // the step is capped, so that no strength can overflow the sum
  double step = PADDLE_STEP * fabs((double)strength);
  int64_t whole_step = step < INT32_MAX ? (int64_t)step : INT32_MAX;
  int64_t turned = paddle;
  if (pressed & ATARI_PRESS_LEFT) turned += whole_step;
  if (pressed & ATARI_PRESS_RIGHT) turned -= whole_step;
  if (turned < PADDLE_MIN) return PADDLE_MIN;
  return turned > paddle_max(properties) ? paddle_max(properties) : (int32_t)turned;
}
