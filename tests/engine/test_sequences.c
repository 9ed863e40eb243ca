// Random calls on a threaded pool must give what each env gives alone, stepped one at a time on the
// baseline instruction set. This is the sanitizers' main workload.

#include "engine/results.h"
#include "envs/probe.h"

enum { MAX_ENVS = 1200, MAX_ELEMENTS = 2 };

typedef struct trial {
  shoal_random random;
  shoal_pool* pool;
  const shoal_pool_spec* spec;
  shoal_pool* solo[MAX_ENVS];
  results expected[MAX_ENVS];  // each env's latest timestep
  bool in_flight[MAX_ENVS];
  size_t num_in_flight;
  bool narrow;

  // the current call
  int32_t ids[MAX_ENVS];
  size_t count;
  double actions[MAX_ENVS * MAX_ELEMENTS];
} trial;

// Picks idle envs in runs of consecutive ids, starting anywhere.
static void pick_envs(trial* self) {
  size_t num_envs = self->spec->num_envs;
  size_t start = draw_below(&self->random, num_envs);
  size_t run_length = (size_t)1 << draw_below(&self->random, 12);
  bool taking = true;
  self->count = 0;
  for (size_t i = 0; i < num_envs; i++) {
    size_t env = (start + i) % num_envs;
    if (draw_below(&self->random, run_length + 1) == 0) taking = !taking;
    if (taking && !self->in_flight[env]) self->ids[self->count++] = (int32_t)env;
  }
}

static shoal_array picked(const trial* self) {
  return (shoal_array){self->ids, SHOAL_INT32, self->count};
}

static shoal_array draw_and_play_solo(trial* self) {
  const shoal_field* field = &self->spec->layout.action;
  size_t width = field_elements(field);
  memset(self->actions, 0, sizeof self->actions);
  for (size_t row = 0; row < self->count; row++) {
    double* action = &self->actions[row * width];
    *action = field->choices ? (double)draw_below(&self->random, (size_t)field->choices)
                             : shoal_random_uniform(&self->random, -3, 3);
    int32_t env = self->ids[row];
    CHECK_OK(shoal_pool_step(self->solo[env], (shoal_array){action, SHOAL_FLOAT64, 1},
                             (shoal_array){0}, &self->expected[env].out, NULL));
  }
  return (shoal_array){self->actions, SHOAL_FLOAT64, self->count};
}

static void mark_sent(trial* self) {
  for (size_t row = 0; row < self->count; row++) self->in_flight[self->ids[row]] = true;
  self->num_in_flight += self->count;
}

static void reset_async(trial* self) {
  shoal_seed seed = {shoal_random_bits(&self->random) >> 1};
  for (size_t row = 0; row < self->count; row++) {
    int32_t env = self->ids[row];
    shoal_reset_desc desc = {.seed = &(shoal_seed){seed.low + (uint64_t)env}};
    CHECK_OK(shoal_pool_async_reset(self->solo[env], &desc, NULL));
    CHECK_OK(shoal_pool_recv(self->solo[env], 1, &self->expected[env].out, NULL));
  }
  shoal_reset_desc desc = {picked(self), .seed = &seed};
  CHECK_OK(shoal_pool_async_reset(self->pool, &desc, NULL));
  mark_sent(self);
}

static void step(trial* self) {
  results got;
  make_results(&got, self->pool, self->count, self->narrow);
  CHECK_OK(shoal_pool_step(self->pool, draw_and_play_solo(self), picked(self), &got.out, NULL));
  for (size_t row = 0; row < self->count; row++) {
    CHECK(got.out.env_id[row] == self->ids[row]);
    CHECK(same_row(&got, row, &self->expected[self->ids[row]], 0));
  }
  free_results(&got);
}

static void receive(trial* self, size_t count) {
  results got;
  make_results(&got, self->pool, count, self->narrow);
  CHECK_OK(shoal_pool_recv(self->pool, count, &got.out, NULL));
  for (size_t row = 0; row < count; row++) {
    int32_t env = got.out.env_id[row];
    CHECK(self->in_flight[env] && same_row(&got, row, &self->expected[env], 0));
    self->in_flight[env] = false;
  }
  self->num_in_flight -= count;
  free_results(&got);
}

static void make_a_call(trial* self) {
  pick_envs(self);
  size_t choice = draw_below(&self->random, 10);
  if (choice == 0) {
    reset_async(self);
  } else if (choice < 4) {
    step(self);
  } else if (choice < 6) {
    CHECK_OK(shoal_pool_send(self->pool, draw_and_play_solo(self), picked(self), NULL));
    mark_sent(self);
  } else if (self->num_in_flight) {
    size_t some = 1 + draw_below(&self->random, self->num_in_flight);
    receive(self, choice == 9 ? self->num_in_flight : some);
  }
}

static void run_trial(shoal_pool_desc desc, uint64_t seed, int calls) {
  trial* self = calloc(1, sizeof *self);
  CHECK(self != NULL);
  self->random = shoal_random_seeded((shoal_seed){seed});
  self->narrow = seed / 2 % 2;
  desc.autoreset = seed % 2 ? SHOAL_SAME_STEP : SHOAL_NEXT_STEP;
  desc.max_episode_steps = 12;
  self->pool = make_pool(desc);
  self->spec = shoal_pool_describe(self->pool);

  size_t num_envs = self->spec->num_envs;
  desc.num_envs = 1;
  setenv("SHOAL_ISA", "baseline", 1);
  for (size_t env = 0; env < num_envs; env++) {
    self->solo[env] = make_pool(desc);
    make_results(&self->expected[env], self->pool, 1, self->narrow);
    self->ids[self->count++] = (int32_t)env;
  }
  unsetenv("SHOAL_ISA");

  reset_async(self);
  for (int call = 0; call < calls; call++) make_a_call(self);

  // whatever is still in flight is dropped
  shoal_pool_destroy(self->pool);
  for (size_t env = 0; env < num_envs; env++) {
    shoal_pool_destroy(self->solo[env]);
    free_results(&self->expected[env]);
  }
  free(self);
}

int main(void) {
  for (uint64_t seed = 0; seed < 12; seed++) {
    int64_t threads = 1 + (int64_t)seed / 4 * 3;
    run_trial((shoal_pool_desc){.env = &probe_env, .num_envs = 37, .num_threads = threads}, seed,
              600);
  }
  for (size_t i = 0; shoal_listing_at(i); i++) {
    if (strcmp(shoal_listing_at(i)->family, "classic_control") != 0) continue;
    shoal_pool_desc desc = {shoal_listing_at(i)->id, .num_envs = 1197, .num_threads = 4};
    run_trial(desc, 2 * i, 150);
    run_trial(desc, 2 * i + 1, 150);
  }
  run_trial((shoal_pool_desc){"Blackjack-v1", .num_envs = 1197, .num_threads = 4}, 0, 150);
  run_trial((shoal_pool_desc){"MiniGrid-Fetch-5x5-N2-v0", .num_envs = 197, .num_threads = 4}, 1,
            150);
  return 0;
}
