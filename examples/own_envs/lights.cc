// The rules of Lights Out in C++. lights.h declares these functions, and lights.c calls them.
//
// No exception may leave them, as their caller is C.

#include "lights.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>

void lights_scramble(lights_board* board, shoal_random* random, int32_t presses) {
  *board = {};
  for (int32_t i = 0; i < presses; i++) {
    lights_press(board, lights_random_integer(random, 0, LIGHTS_CELLS));
  }
}

bool lights_press(lights_board* board, int32_t cell) {
  for (int32_t other = 0; other < LIGHTS_CELLS; other++) {
    int32_t rows = std::abs(other / LIGHTS_SIDE - cell / LIGHTS_SIDE);
    int32_t columns = std::abs(other % LIGHTS_SIDE - cell % LIGHTS_SIDE);
    if (rows + columns <= 1) board->is_on[other] ^= 1;
  }
  return std::none_of(std::begin(board->is_on), std::end(board->is_on),
                      [](uint8_t light) { return light != 0; });
}
