// Modules, their kernels, and launches.

#ifndef SHOAL_TESTS_STAND_IN_MODULES_H_
#define SHOAL_TESTS_STAND_IN_MODULES_H_

#include "cuda/stand_in/work.h"

// Checks a launch, and makes its work.
CUresult prepare_launch(const CUDA_KERNEL_NODE_PARAMS* given, work** item);

#endif  // SHOAL_TESTS_STAND_IN_MODULES_H_
