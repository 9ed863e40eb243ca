// Loading of cubins and PTX: which the card accepts, and the PTX to interpret for each.
//
// Machine code cannot be interpreted, so whatever makes a cubin also leaves its PTX in
// STAND_IN_PTX_DIR, as "<the cubin's size>-<its CRC-32>.ptx". See for_jax/.

#ifndef SHOAL_TESTS_STAND_IN_IMAGES_H_
#define SHOAL_TESTS_STAND_IN_IMAGES_H_

#include "cuda/stand_in/basics.h"

// Gives the PTX of a cubin or of a PTX text, if this card and this driver would load it. The caller
// frees it, even after a failure.
CUresult read_image(const void* image, char** ptx);

#endif  // SHOAL_TESTS_STAND_IN_IMAGES_H_
