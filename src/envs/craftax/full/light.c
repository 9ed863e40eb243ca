// Sources of light. Light only ever adds up, and passes through walls.

#include "envs/craftax/full/systems.h"

enum { TORCH_RANGE = 5 };

static void brighten(terrain* land, point at, int32_t light) {
  if (!is_on_map(at)) return;
  uint8_t* cell = &land->light[cell_of(at)];
  *cell = (uint8_t)least(*cell + light, FULL_LIGHT);
}

// A torch's light falls off in proportion to the distance.
void shoal_full_light_torch(terrain* land, point at) {
  for (int32_t row = 1 - TORCH_RANGE; row < TORCH_RANGE; row++) {
    for (int32_t column = 1 - TORCH_RANGE; column < TORCH_RANGE; column++) {
      double light = FULL_LIGHT * (1 - sqrt(row * row + column * column) / TORCH_RANGE);
      if (light > 0) brighten(land, add_points(at, (point){row, column}), (int32_t)rint(light));
    }
  }
}

void shoal_full_light_lava(terrain* land, point at) {
  static const int32_t percents[] = {100, 70, 20};  // by the number of steps away
  for (int i = 0; i < 9; i++) {
    point lit = add_points(at, (point){i / 3 - 1, i % 3 - 1});
    brighten(land, lit, percents[steps_between(at, lit)] * FULL_LIGHT / 100);
  }
}
