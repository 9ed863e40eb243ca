// simple_formation: N agents are to stand evenly spaced on a circle around a landmark. The places
// start in the direction of the agent with the least angle from the x axis.

#include "envs/mpe2/outline.h"
#include "envs/mpe2/places.h"
#include "shoal/lanes_math.h"

static const double circle_radius = 0.5;

static void build(mpe2_model* model, const shoal_option* options) {
  mpe2_add_agents(model, "agent", mpe2_whole_option(options, "N"), (mpe2_body){.collides = true});
  mpe2_add_landmarks(model, 1, (mpe2_body){.size = 0.03});
}

static void reset(const mpe2_world* world, shoal_random* random) {
  mpe2_scatter(world, world->model->agents, 1, random);
  mpe2_scatter(world, world->model->landmarks, 0.5, random);
}

// Returns a pseudo-angle, which rises from 0 to 4 as the angle does from 0 to 2 pi. It orders
// directions without an arctangent.
static double pseudo_angle(mpe2_vector direction) {
  double across = direction.x / (fabs(direction.x) + fabs(direction.y));
  return direction.y < 0 ? 3 + across : 1 - across;
}

// Returns the unit vector from the centre towards the agent with the least angle.
static mpe2_vector first_direction(const mpe2_world* world, mpe2_vector centre) {
  mpe2_vector first = {1, 0};
  double least = INFINITY;
  for (int agent = 0; agent < world->model->agents.end; agent++) {
    mpe2_vector offset = mpe2_minus(world->positions[agent], centre);
    if (mpe2_squared_length(offset) == 0) offset = (mpe2_vector){1, 0};  // as atan2(0, 0) is 0
    double angle = pseudo_angle(offset);
    if (!(angle < least)) continue;
    least = angle;
    first = offset;
  }
  double length = mpe2_length(first);
  return (mpe2_vector){first.x / length, first.y / length};
}

static bool reward(const mpe2_world* world, double* rewards) {
  int count = world->model->agents.end;
  mpe2_vector centre = world->positions[world->model->landmarks.first];
  mpe2_vector direction = first_direction(world, centre);
  shoal_sine_cosine turn = shoal_sincos(shoal_splat(2 * SHOAL_PI / count));
  double sine = SHOAL_LANE(turn.sin, 0);
  double cosine = SHOAL_LANE(turn.cos, 0);

  mpe2_vector places[MPE2_MAX_GROUP];
  for (int i = 0; i < count; i++) {
    places[i] = (mpe2_vector){centre.x + circle_radius * direction.x,
                              centre.y + circle_radius * direction.y};
    direction = (mpe2_vector){direction.x * cosine - direction.y * sine,
                              direction.x * sine + direction.y * cosine};
  }
  return mpe2_reward_places(world, places, rewards);
}

static const mpe2_scenario scenario = {build, reset, reward, mpe2_observe_places};

MPE2_ENV(scenario, MPE2_COUNT("N", 4, 1), MPE2_COMMON_OPTIONS,
         MPE2_FLAG("terminate_on_success", 0));
