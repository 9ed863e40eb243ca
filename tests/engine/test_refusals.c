// Mistakes that only a C caller can make. Those that Python can make too are tested from there.

#include <fenv.h>

#include "engine/results.h"
#include "envs/probe.h"

static const shoal_array all_envs;

static void check_refused(shoal_pool_desc desc, shoal_status status, const char* words) {
  shoal_pool* pool = (shoal_pool*)&desc;
  CHECK_FAILS(shoal_pool_create(&desc, &pool, &error), status, words);
  CHECK(pool == NULL);
}

static void* fail_to_open(const void* model) {
  (void)model;
  return NULL;
}

static void test_bad_descriptions(void) {
  const char* id = "CartPole-v1";
  check_refused((shoal_pool_desc){0}, SHOAL_BAD_VALUE, "either an id or an env");
  check_refused((shoal_pool_desc){id, &probe_env}, SHOAL_BAD_VALUE, "either an id or an env");
  check_refused((shoal_pool_desc){"cartpole-v1"}, SHOAL_BAD_VALUE, "nearest: 'CartPole-v1'");
  check_refused((shoal_pool_desc){id, .num_envs = -1}, SHOAL_BAD_VALUE, "num_envs");
  check_refused((shoal_pool_desc){id, .autoreset = 7}, SHOAL_BAD_VALUE, "autoreset");
  check_refused((shoal_pool_desc){id, .num_options = 1}, SHOAL_BAD_VALUE, "options are NULL");
  check_refused((shoal_pool_desc){id, .options = &(shoal_option){"sutton_barto"}, .num_options = 1},
                SHOAL_BAD_VALUE, "nearest: 'sutton_barto_reward'");
  CHECK(shoal_pool_create(NULL, NULL, NULL) == SHOAL_BAD_VALUE);
}

// Each of these fails after the model is open, so a leak would show.
static void test_bad_envs(void) {
  shoal_env env = probe_env;
  shoal_pool_desc desc = {.env = &env};
  env.open_scratch = fail_to_open;
  check_refused(desc, SHOAL_NO_MEMORY, "work space");
  env.layout.state[1].shape[0] = -1;
  check_refused(desc, SHOAL_BAD_VALUE, "'total'");
  env.layout.action.dtype = SHOAL_UINT8;
  check_refused(desc, SHOAL_BAD_VALUE, "action");
  env = probe_env;
  env.observe = NULL;
  check_refused(desc, SHOAL_BAD_VALUE, "no observe function");
  env.step = NULL;
  check_refused(desc, SHOAL_BAD_VALUE, "needs reset and step");

  desc = (shoal_pool_desc){.env = &probe_env, SHOAL_MAX_ENVS, .num_options = 1};
  desc.options = &(shoal_option){"side", 40000};
  check_refused(desc, SHOAL_NO_MEMORY, "may use only");
}

static void test_bad_calls(void) {
  shoal_pool* pool = make_pool((shoal_pool_desc){"CartPole-v1", .num_envs = 2});
  results got;
  make_results(&got, pool, 2, false);
  CHECK_OK(shoal_pool_reset(pool, NULL, &got.out, NULL));
  int32_t values[3] = {0, 1};
  shoal_array actions = {values, SHOAL_INT32, 2};

  const shoal_array wrong[] = {{NULL, SHOAL_INT32, 2},
                               {values, SHOAL_NO_DTYPE, 2},
                               {values, 99, 2},
                               {(char*)values + 1, SHOAL_INT32, 2},
                               {values, SHOAL_INT32, 3}};
  for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
    CHECK_FAILS(shoal_pool_send(pool, wrong[i], all_envs, &error), SHOAL_BAD_VALUE, "actions");
    CHECK_FAILS(shoal_pool_send(pool, actions, wrong[i], &error), SHOAL_BAD_VALUE, "env_id");
  }

  const shoal_timestep incomplete[] = {
      {0},
      {got.out.outputs},
      {(void*[]){NULL}, got.out.terminated, got.out.truncated},
      {got.out.outputs, got.out.terminated, got.out.truncated, .final_outputs = got.out.outputs}};
  for (size_t i = 0; i < sizeof incomplete / sizeof *incomplete; i++) {
    CHECK(shoal_pool_step(pool, actions, all_envs, &incomplete[i], NULL) == SHOAL_BAD_VALUE);
  }
  CHECK(shoal_pool_reset(pool, NULL, NULL, NULL) == SHOAL_BAD_VALUE);
  CHECK(shoal_pool_recv(NULL, 0, &got.out, NULL) == SHOAL_BAD_VALUE);
  shoal_reset_desc both = {.seed = &(shoal_seed){0}, .seeds = (shoal_seed[2]){{0}}};
  CHECK_FAILS(shoal_pool_async_reset(pool, &both, &error), SHOAL_BAD_VALUE, "not both");

  // none of that counted as a step
  CHECK_OK(shoal_pool_step(pool, actions, all_envs, &got.out, NULL));
  CHECK(got.out.elapsed_step[0] == 1 && got.out.elapsed_step[1] == 1);
  free_results(&got);
  shoal_pool_destroy(pool);
  shoal_pool_destroy(NULL);
}

static void test_the_callers_rounding_mode_is_ignored_and_kept(void) {
  results got[2];
  for (int upward = 0; upward < 2; upward++) {
    CHECK(fesetround(upward ? FE_UPWARD : FE_TONEAREST) == 0);
    shoal_pool* pool = make_pool((shoal_pool_desc){"Pendulum-v1"});
    make_results(&got[upward], pool, 1, false);
    shoal_timestep* out = &got[upward].out;
    CHECK_OK(shoal_pool_reset(pool, &(shoal_reset_desc){.seed = &(shoal_seed){5}}, out, NULL));
    shoal_array torque = {&(double){0.7}, SHOAL_FLOAT64, 1};
    for (int i = 0; i < 20; i++) CHECK_OK(shoal_pool_step(pool, torque, all_envs, out, NULL));
    shoal_pool_destroy(pool);
  }
  volatile double tiny = 1e-30;
  CHECK(1 + tiny > 1);
  CHECK(fesetround(FE_TONEAREST) == 0 && same_row(&got[0], 0, &got[1], 0));
  free_results(&got[0]);
  free_results(&got[1]);
}

int main(void) {
  test_bad_descriptions();
  test_bad_envs();
  test_bad_calls();
  test_the_callers_rounding_mode_is_ignored_and_kept();
  return 0;
}
