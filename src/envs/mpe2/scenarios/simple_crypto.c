// simple_crypto: Alice is to tell Bob which of two landmarks is the goal. They share a key, and
// Eve, who lacks it, listens too. Bob and Eve answer with their own messages. Nobody moves.

#include "envs/mpe2/outline.h"

enum { GOAL = MPE2_OWN_PARTS, KEY };
enum { EVE, BOB, ALICE };
enum { NUM_LANDMARKS = 2, WORDS = 4 };

static void build(mpe2_model* model, const shoal_option* options) {
  (void)options;
  mpe2_body speaker = {.is_fixed = true, .speaks = true};
  mpe2_add_agents(model, "eve", 1, speaker);
  mpe2_add_agents(model, "bob", 1, speaker);
  mpe2_add_agents(model, "alice", 1, speaker);
  mpe2_add_landmarks(model, NUM_LANDMARKS, (mpe2_body){0});
  mpe2_add_part(model, GOAL, (shoal_field){"goal", SHOAL_INT32, .choices = NUM_LANDMARKS});
  mpe2_add_part(model, KEY, (shoal_field){"key", SHOAL_INT32, .choices = NUM_LANDMARKS});
  model->message_length = WORDS;
  model->benchmark_shape[0] = 2;
  model->benchmark_shape[1] = WORDS;
}

static void reset(const mpe2_world* world, shoal_random* random) {
  mpe2_draw_choice(world, GOAL, 0, NUM_LANDMARKS, random);
  mpe2_draw_choice(world, KEY, 0, NUM_LANDMARKS, random);
  mpe2_scatter(world, world->model->agents, 1, random);
  mpe2_scatter(world, world->model->landmarks, 1, random);
}

static int goal_of(const mpe2_world* world) {
  return mpe2_choice(world, GOAL, 0, NUM_LANDMARKS);
}

// Returns the squared error of an agent's message as the one-hot goal. Silence has no error.
static double error_of(const mpe2_world* world, int agent) {
  const double* message = mpe2_message(world, agent);
  double sum = 0;
  bool is_silent = true;
  for (int word = 0; word < WORDS; word++) {
    double error = message[word] - (word == goal_of(world));
    sum += error * error;
    is_silent &= message[word] == 0;
  }
  return is_silent ? 0 : sum;
}

static bool reward(const mpe2_world* world, double* rewards) {
  rewards[EVE] = -error_of(world, EVE);
  rewards[ALICE] = rewards[BOB] = -rewards[EVE] - error_of(world, BOB);
  return false;
}

static float* observe(const mpe2_world* world, int agent, float* out) {
  if (agent == ALICE) out = mpe2_put_one_hot(out, WORDS, goal_of(world));
  if (agent != EVE) out = mpe2_put_one_hot(out, WORDS, mpe2_choice(world, KEY, 0, NUM_LANDMARKS));
  return agent == ALICE ? out : mpe2_put_message(out, world, ALICE);
}

static void benchmark(const mpe2_world* world, int agent, double* out) {
  for (int word = 0; word < WORDS; word++) out[word] = mpe2_message(world, agent)[word];
  out[WORDS + goal_of(world)] = 1;
}

static const mpe2_scenario scenario = {build, reset, reward, observe, benchmark};

MPE2_ENV(scenario, MPE2_COMMON_OPTIONS);
