// The rules of Lights Out, as a C interface. lights.cc implements it in C++, and lights.rs in Rust.
//
// The board has 5 by 5 lights. Pressing one toggles it and its four neighbours, and the goal is to
// turn them all off.

#ifndef LIGHTS_H_
#define LIGHTS_H_

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct shoal_random shoal_random;  // an env's random stream

enum { LIGHTS_SIDE = 5, LIGHTS_CELLS = LIGHTS_SIDE * LIGHTS_SIDE };

// One env's state. Shoal copies it as bytes, so it cannot hold a std::vector, a Vec or a pointer.
typedef struct lights_board {
  uint8_t is_on[LIGHTS_CELLS];
} lights_board;

// Clears the board, and then presses `presses` random cells, so that the puzzle has a solution.
void lights_scramble(lights_board* board, shoal_random* random, int32_t presses);

// Presses a cell, and returns whether every light is then off.
bool lights_press(lights_board* board, int32_t cell);

// Draws from `low` to before `high`. lights.c defines it, so the rules need no header of Shoal's.
int32_t lights_random_integer(shoal_random* random, int32_t low, int32_t high);

#ifdef __cplusplus
}
#endif

#endif  // LIGHTS_H_
