// simple_line: N agents are to stand evenly spaced on the line from one landmark to the other.

#include "envs/mpe2/outline.h"
#include "envs/mpe2/places.h"
#include "shoal/lanes_math.h"

enum { DIRECTIONS = 72 };  // that a reset may try, 5 degrees apart

static const double line_length = 1.25;

static void build(mpe2_model* model, const shoal_option* options) {
  mpe2_add_agents(model, "agent", mpe2_whole_option(options, "N"),
                  (mpe2_body){.size = 0.03, .collides = true});
  mpe2_add_landmarks(model, 2, (mpe2_body){.size = 0.02});
}

static void reset(const mpe2_world* world, shoal_random* random) {
  mpe2_scatter(world, world->model->agents, 1, random);
  mpe2_vector* ends = world->positions + world->model->landmarks.first;
  ends[0] = mpe2_draw_point(random, 0.25);

  // turn the line until its far end is within the square from -1 to 1
  double angle = shoal_random_uniform(random, 0, 2 * SHOAL_PI);
  for (int tries = 0; tries < DIRECTIONS; tries++) {
    shoal_sine_cosine direction = shoal_sincos(shoal_splat(angle));
    ends[1] = (mpe2_vector){ends[0].x + line_length * SHOAL_LANE(direction.cos, 0),
                            ends[0].y + line_length * SHOAL_LANE(direction.sin, 0)};
    if (fabs(ends[1].x) < 1 && fabs(ends[1].y) < 1) break;
    angle += 2 * SHOAL_PI / DIRECTIONS;
  }
}

static bool reward(const mpe2_world* world, double* rewards) {
  int count = world->model->agents.end;
  const mpe2_vector* ends = world->positions + world->model->landmarks.first;
  mpe2_vector line = mpe2_minus(ends[1], ends[0]);
  mpe2_vector places[MPE2_MAX_GROUP];
  for (int i = 0; i < count; i++) {
    double along = i ? (double)i / (count - 1) : 0;
    places[i] = (mpe2_vector){ends[0].x + along * line.x, ends[0].y + along * line.y};
  }
  return mpe2_reward_places(world, places, rewards);
}

static const mpe2_scenario scenario = {build, reset, reward, mpe2_observe_places};

MPE2_ENV(scenario, MPE2_COUNT("N", 4, 1), MPE2_COMMON_OPTIONS,
         MPE2_FLAG("terminate_on_success", 0));
