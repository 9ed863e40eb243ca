// The stages in 3D, in float32. This file is compiled once per width.

#define LANES_PLANAR 0
#define LANES_BITS 32
#include "physics/lanes/stages/pipeline.h"

const lanes_pipeline SHOAL_VARIANT(shoal_lanes_3d_float32) = LANES_PIPELINE;
