// The stages in the plane, in float64. This file is compiled once per width.

#define LANES_PLANAR 1
#define LANES_BITS 64
#include "physics/lanes/stages/pipeline.h"

const lanes_pipeline SHOAL_VARIANT(shoal_lanes_planar_float64) = LANES_PIPELINE;
