// Every build of the lanes pipelines gives the bits of the one-lane build, beside any neighbours.

#include <math.h>

#include "check.h"
#include "physics/robot.h"

enum { STEPS = 100, EVERY_ENV = (1 << ROBOT_ENVS) - 1 };

// The ball is the last body, and has the last three dofs in the plane: x, z and a turn.
static void test_the_ball_falls_and_comes_to_rest_on_the_floor(const robot* planar) {
  const lanes_pipeline* pipeline = shoal_lanes_scalar_pipeline(planar->model, LANES_FLOAT64);
  robot_run early = robot_play(planar, pipeline, 5, 0);
  CHECK(fabs(early.states[0][planar->nq + planar->nv - 2] - -10 * 5 * 3 * 0.004) < 1e-12);
  robot_run late = robot_play(planar, pipeline, 3 * STEPS, 0);
  double least = INFINITY;
  for (int i = 0; i < ROBOT_ENVS; i++) least = fmin(least, 1.3 + late.states[i][planar->nq - 2]);
  CHECK(fabs(least - 0.08) < 0.005);
}

static void check_beside(const robot* self, const lanes_pipeline* pipeline, unsigned spoilt,
                         const robot_run* expected) {
  robot_run found = robot_play(self, pipeline, STEPS, spoilt);
  CHECK(found.failed == spoilt);
  for (int i = 0; i < ROBOT_ENVS; i++) {
    CHECK(spoilt >> i & 1 || found.digests[i] == expected->digests[i]);
  }
}

static void test_every_width(const robot* self, lanes_precision precision) {
  const lanes_pipeline* scalar = shoal_lanes_scalar_pipeline(self->model, precision);
  robot_run expected = robot_play(self, scalar, STEPS, 0);
  CHECK(!expected.failed && expected.touched == EVERY_ENV);
  CHECK(expected.digests[0] != expected.digests[1]);
  check_beside(self, scalar, 0x5555, &expected);
  for (shoal_isa isa = SHOAL_BASELINE; isa <= shoal_isa_widest(); isa++) {
    const lanes_pipeline* pipeline = shoal_lanes_pipeline(self->model, precision, isa);
    check_beside(self, pipeline, 0, &expected);
    check_beside(self, pipeline, 0x9D6B, &expected);
  }
}

int main(void) {
  for (int kind = 0; kind < 4; kind++) {
    bool is_planar = kind & 1;
    robot self = robot_compile(is_planar, kind & 2);
    if (is_planar) test_the_ball_falls_and_comes_to_rest_on_the_floor(&self);
    test_every_width(&self, LANES_FLOAT64);
    test_every_width(&self, LANES_FLOAT32);
    shoal_lanes_free(self.model);
  }
  return 0;
}
