// The choice among the builds of the stages.

#include "physics/lanes/tables.h"

// The builds in builds/, as X(name), by space and then by precision.
#define BUILDS(X) X(3d_float64) X(3d_float32) X(planar_float64) X(planar_float32)

#define DECLARE(name)                                         \
  SHOAL_DECLARE_VARIANTS(lanes_pipeline, shoal_lanes_##name); \
  extern const lanes_pipeline shoal_lanes_##name##_scalar;
BUILDS(DECLARE)

static size_t build_index(const lanes_model* model, lanes_precision precision) {
  return 2 * (size_t)model->is_planar + (size_t)precision;
}

const lanes_pipeline* shoal_lanes_pipeline(const lanes_model* model, lanes_precision precision,
                                           shoal_isa isa) {
#define VECTOR_BUILDS(name) SHOAL_VARIANTS(shoal_lanes_##name),
  static const lanes_pipeline* const builds[][SHOAL_NUM_ISAS] = {BUILDS(VECTOR_BUILDS)};
  return builds[build_index(model, precision)][isa];
}

const lanes_pipeline* shoal_lanes_scalar_pipeline(const lanes_model* model,
                                                  lanes_precision precision) {
#define SCALAR_BUILD(name) &shoal_lanes_##name##_scalar,
  static const lanes_pipeline* const builds[] = {BUILDS(SCALAR_BUILD)};
  return builds[build_index(model, precision)];
}

double shoal_lanes_stiffness(const lanes_model* model) {
  return model->stiffness;
}

double shoal_lanes_step_nanos(const lanes_model* model) {
  double nanos_per_dof = model->is_planar ? 80 : 160;
  return nanos_per_dof * model->nv * (model->is_rk4 ? 4 : 1.6);  // Euler solves for damping too
}
