// An env that steps groups of rows: it plays the episodes that it plays without them, by every
// route, and its groups are as full as they can be.

#include <math.h>
#include <stdatomic.h>

#include "base/interrupts.h"
#include "engine/pool/pool_internal.h"
#include "engine/pure/pure.h"
#include "engine/results.h"

enum { NUM_ENVS = 200, NUM_STEPS = 40 };
enum { GROUP_SIZE, NANOS, SLEEP_MS };  // the options
enum { GO_ON, FAIL };                  // the actions

//------------------------------------------- the env ---------------------------------------------

typedef struct tally {
  atomic_size_t groups, rows;
} tally;

static tally stepped, restarted;
static atomic_int num_inside, most_inside;

static void count_group(const shoal_data* data, tally* total, size_t count) {
  CHECK(count >= 1 && count <= (size_t)data->options[GROUP_SIZE].number);
  total->groups++;
  total->rows += count;
  if (data->options[SLEEP_MS].number == 0) return;
  if (++num_inside > 1) most_inside = num_inside;
  sleep_ms((long)data->options[SLEEP_MS].number);
  num_inside--;
}

static void reset_row(const shoal_data* data, size_t row, const shoal_option* options) {
  ((uint64_t*)data->state[0])[row] =
      shoal_random_bits(&data->random[row]) + (uint64_t)options[0].number;
}

static void step_row(const shoal_data* data, const shoal_row_step_* step) {
  uint64_t* value = (uint64_t*)data->state[0] + step->row;
  *value = *value * 31 + shoal_random_bits(&data->random[step->row]) + step->was_float32;
  *step->reward = (double)(*value % 1000);
  *step->terminated = *value % 5 == 0;
  *step->truncated = *(const double*)step->action == FAIL;
  if (*step->truncated) shoal_env_fail(data, step->row, "it was told to");
}

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  CHECK(data->options[GROUP_SIZE].number == 0);
  reset_row(data, row, options);
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  CHECK(data->options[GROUP_SIZE].number == 0);
  for (size_t i = 0; i < count; i++) {
    step_row(data, &(shoal_row_step_){first + i, (const double*)io->action + i, io->was_float32_,
                                      io->reward + i, io->terminated + i, io->truncated + i});
  }
}

static void reset_group(const shoal_data* data, const size_t* rows, size_t count,
                        const shoal_option* options) {
  count_group(data, &restarted, count);
  for (size_t i = 0; i < count; i++) reset_row(data, rows[i], options);
}

static void step_group(const shoal_data* data, const shoal_row_step_* steps, size_t count) {
  count_group(data, &stepped, count);
  for (size_t i = 0; i < count; i++) step_row(data, &steps[i]);
}

static shoal_status open_env(const shoal_option* options, shoal_layout* layout, void** model,
                             shoal_error* error) {
  (void)model, (void)error;
  layout->group_size_ = (size_t)options[GROUP_SIZE].number;
  layout->step_nanos_ = options[NANOS].number;
  return SHOAL_OK;
}

static const shoal_env env = {
    .layout = {.state = {{"value", SHOAL_UINT64}},
               .outputs = {{"obs", SHOAL_UINT64, .member_bytes_ = 8}},
               .action = {"action", SHOAL_FLOAT32}},
    .options = {{"group_size"}, {"nanos"}, {"sleep_ms"}},
    .reset_options = {{"offset"}},
    .reset = reset,
    .step = step,
    .reset_group_ = reset_group,
    .step_group_ = step_group,
    .open = open_env,
    .max_episode_steps = 7,
    .step_nanos = 3,
    .can_fail = true,
    .takes_doubles_ = true,
};

//-------------------------------------------- pools ----------------------------------------------

typedef struct setup {
  size_t group_size;
  int num_threads;
  shoal_autoreset mode;
  double nanos;
  int sleep_ms;
  size_t num_envs;
} setup;

static shoal_pool_desc describe(setup given, shoal_option options[3]) {
  options[GROUP_SIZE] = (shoal_option){"group_size", (double)given.group_size};
  options[NANOS] = (shoal_option){"nanos", given.nanos};
  options[SLEEP_MS] = (shoal_option){"sleep_ms", given.sleep_ms};
  return (shoal_pool_desc){.env = &env,
                           given.num_envs ? (int64_t)given.num_envs : NUM_ENVS,
                           .num_threads = given.num_threads,
                           .autoreset = given.mode,
                           options,
                           3};
}

static shoal_pool* open_pool(setup given) {
  shoal_option options[3];
  return make_pool(describe(given, options));
}

// Checks that no more groups were used than the rows need, but for `spare`, and starts a new count.
static void check_full(tally* total, size_t group_size, size_t spare) {
  size_t groups = atomic_exchange(&total->groups, 0);
  size_t rows = atomic_exchange(&total->rows, 0);
  CHECK(groups <= (rows + group_size - 1) / group_size + spare);
}

static void shuffle(shoal_random* random, int32_t* ids) {
  for (int32_t i = 0; i < NUM_ENVS; i++) {
    size_t other = draw_below(random, (size_t)i + 1);
    ids[i] = i;
    ids[i] = ids[other];
    ids[other] = i;
  }
}

typedef enum route { RESET, MASKED_RESET, STEP, SEND } route;

typedef struct call {
  route route;
  shoal_array ids;
  uint8_t mask[NUM_ENVS];
  float actions[NUM_ENVS];
} call;

static void make_call(shoal_pool* pool, call* self, results* got) {
  size_t rows = self->ids.data ? self->ids.rows : NUM_ENVS;
  make_results(got, pool, rows, false);
  if (rows % 2) got->out.reward64 = NULL;
  shoal_array actions = {self->actions, SHOAL_FLOAT32, rows};
  shoal_error error;
  shoal_call_flags flags = {.is_lenient = true};
  shoal_reset_desc desc = {self->ids, self->route == MASKED_RESET ? self->mask : NULL,
                           &(shoal_seed){rows}, .options = &(shoal_option){"offset", 5}, 1};
  got->out.faults_ = add_array(got, sizeof(int32_t));
  if (self->route == STEP) {
    CHECK_OK(shoal_pool_step_ex(flags, pool, actions, self->ids, &got->out, &error));
  } else if (self->route == SEND) {
    CHECK_OK(shoal_pool_send_ex(flags, pool, actions, self->ids, &error));
    CHECK_OK(shoal_pool_recv_ex(pool, rows, &got->out, NULL));
  } else {
    CHECK_OK(shoal_pool_reset_ex(pool, &desc, &got->out, NULL));
  }
}

static float draw_action(shoal_random* random) {
  size_t draw = draw_below(random, 20);
  if (draw == 0) return NAN;
  return draw == 1 ? FAIL : GO_ON;
}

static void compare_call(shoal_pool* const pools[2], call* next) {
  results got[2];
  for (int i = 0; i < 2; i++) make_call(pools[i], next, &got[i]);
  for (size_t row = 0; row < got[0].rows; row++) CHECK(same_row(&got[0], row, &got[1], row));
  for (int i = 0; i < 2; i++) free_results(&got[i]);
}

// Makes random calls on a pool with groups and on one without.
static void test_pool(setup given) {
  shoal_pool* pools[] = {open_pool(given), open_pool((setup){0, 1, given.mode})};
  CHECK(shoal_pool_describe(pools[0])->step_nanos == given.nanos);
  CHECK(shoal_pool_describe(pools[1])->step_nanos == env.step_nanos);
  shoal_random random = shoal_random_seeded((shoal_seed){given.group_size});
  for (int turn = 0; turn < NUM_STEPS; turn++) {
    int32_t ids[NUM_ENVS];
    shuffle(&random, ids);
    call next = {turn ? (route)(turn % 5 ? STEP + turn % 2 : turn / 5 % 2) : RESET};
    if (turn % 3) next.ids = (shoal_array){ids, SHOAL_INT32, 1 + draw_below(&random, NUM_ENVS)};
    for (size_t i = 0; i < NUM_ENVS; i++) {
      next.mask[i] = draw_below(&random, 4) == 0;
      next.actions[i] = draw_action(&random);
    }

    compare_call(pools, &next);

    // each range of rows that a thread takes may end in a group that is not full
    size_t ranges = given.num_threads == 1 && next.route != SEND ? 1 : 16;
    check_full(&stepped, given.group_size, ranges - 1);
    check_full(&restarted, given.group_size, next.route == RESET ? 0 : ranges - 1);
  }
  for (int i = 0; i < 2; i++) shoal_pool_destroy(pools[i]);
}

static shoal_status play(shoal_pool* pool, route way) {
  static const float actions[NUM_ENVS];
  size_t rows = shoal_pool_describe(pool)->num_envs;
  shoal_array array = {actions, SHOAL_FLOAT32, rows};
  results got;
  make_results(&got, pool, rows, false);
  shoal_status status = SHOAL_OK;
  if (way == RESET)
    status = shoal_pool_reset(pool, &(shoal_reset_desc){.seed = &(shoal_seed){1}}, &got.out, NULL);
  if (way == STEP) status = shoal_pool_step(pool, array, (shoal_array){0}, &got.out, NULL);
  if (way == SEND) status = shoal_pool_send(pool, array, (shoal_array){0}, NULL);
  if (way == SEND && !status) status = shoal_pool_recv(pool, rows, &got.out, NULL);
  free_results(&got);
  return status;
}

static void test_two_groups_use_two_threads(route way) {
  shoal_pool* pool = open_pool((setup){8, 2, SHOAL_SAME_STEP, 1e5, 2, 16});
  CHECK_OK(play(pool, RESET));
  most_inside = 0;
  for (int tries = 0; tries < 1000 && most_inside < 2; tries++) CHECK_OK(play(pool, way));
  CHECK(most_inside == 2);
  check_full(&stepped, 8, 0);
  restarted.groups = restarted.rows = 0;
  shoal_pool_destroy(pool);
}

static bool stop(void) {
  return true;
}

// Interrupts a reset and a step. They stop early, between groups, and the step is finished later.
static void test_interrupts(void) {
  shoal_pool* pool = open_pool((setup){4, 1, SHOAL_DISABLED, 1e6, 3});
  shoal_interrupts_watch(stop);
  CHECK(play(pool, RESET) == SHOAL_TIMEOUT);
  CHECK(restarted.rows < NUM_ENVS);
  shoal_interrupts_watch(NULL);
  CHECK_OK(play(pool, RESET));
  check_full(&restarted, 4, 0);

  shoal_interrupts_watch(stop);
  CHECK(play(pool, STEP) == SHOAL_TIMEOUT);
  CHECK(stepped.rows < NUM_ENVS);
  shoal_interrupts_watch(NULL);
  size_t in_flight = 0;
  CHECK_OK(shoal_pool_count_in_flight(pool, &in_flight, NULL));
  CHECK(stepped.rows == NUM_ENVS);
  check_full(&stepped, 4, 0);
  shoal_pool_destroy(pool);
}

// Restores envs that have ended into a same-step pool, which resets them.
static void test_restore(void) {
  shoal_pool* source = open_pool((setup){0, 1, SHOAL_NEXT_STEP});
  CHECK_OK(play(source, RESET));
  CHECK_OK(play(source, STEP));
  size_t size = shoal_snapshot_size(&source->batch, NUM_ENVS);
  uint8_t* snapshot = malloc(size);
  CHECK_OK(shoal_pool_snapshot(source, (shoal_array){0}, snapshot, NULL));
  shoal_pool_destroy(source);

  int32_t ids[NUM_ENVS];
  shoal_random random = shoal_random_seeded((shoal_seed){0});
  shuffle(&random, ids);
  results got[2];
  for (size_t i = 0; i < 2; i++) {
    shoal_pool* pool = open_pool((setup){8 * i, 1, SHOAL_SAME_STEP, 1000});
    make_results(&got[i], pool, NUM_ENVS, false);
    CHECK_OK(shoal_pool_restore(pool, (shoal_bytes){snapshot, size},
                                (shoal_array){ids, SHOAL_INT32, NUM_ENVS}, &got[i].out, NULL));
    shoal_pool_destroy(pool);
  }
  for (size_t row = 0; row < NUM_ENVS; row++) CHECK(same_row(&got[0], row, &got[1], row));
  CHECK(restarted.rows > 8);
  check_full(&restarted, 8, 0);
  for (int i = 0; i < 2; i++) free_results(&got[i]);
  free(snapshot);
}

//------------------------------------------ pure envs --------------------------------------------

typedef struct pure_arrays {
  uint64_t value[NUM_ENVS], obs[NUM_ENVS];
  shoal_random random[NUM_ENVS];
  int32_t elapsed[NUM_ENVS];
  float reward[NUM_ENVS];
  uint8_t phase[NUM_ENVS], terminated[NUM_ENVS], truncated[NUM_ENVS];
} pure_arrays;

static void play_pure(setup given, pure_arrays* self) {
  shoal_option options[3];
  shoal_pool_desc desc = describe(given, options);
  shoal_pure* pure = NULL;
  CHECK_OK(shoal_pure_open(&desc, &pure, NULL));
  uint32_t keys[NUM_ENVS];
  float actions[NUM_ENVS];
  shoal_pure_call next = {NUM_ENVS,
                          {self->value, self->random, self->elapsed, self->phase},
                          {self->value, self->random, self->elapsed, self->phase},
                          keys,
                          1,
                          {(void*[]){self->obs}, self->terminated, self->truncated, self->reward},
                          {actions, SHOAL_FLOAT32, NUM_ENVS}};
  shoal_random random = shoal_random_seeded((shoal_seed){0});
  for (int turn = 0; turn < NUM_STEPS; turn++) {
    for (size_t i = 0; i < NUM_ENVS; i++) {
      keys[i] = (uint32_t)shoal_random_bits(&random);
      actions[i] = draw_action(&random);
    }
    CHECK_OK((turn ? shoal_pure_step : shoal_pure_reset)(pure, &next, NULL));
    if (!given.group_size) continue;
    size_t spare = given.num_threads == 1 || !turn ? 0 : 15;
    check_full(&stepped, given.group_size, spare);
    check_full(&restarted, given.group_size, spare);
  }
  shoal_pure_close(pure);
}

static void test_pure(setup given) {
  static pure_arrays with, without;
  play_pure(given, &with);
  play_pure((setup){0, 1, given.mode}, &without);
  CHECK(same_bytes(&with, &without, sizeof with));
}

//----------------------------------------- resets alone ------------------------------------------

static void reset_full_group(const shoal_data* data, const size_t* rows, size_t count,
                             const shoal_option* options) {
  CHECK(count >= 1 && count <= SHOAL_MAX_GROUP_SIZE_);
  restarted.groups++;
  restarted.rows += count;
  for (size_t i = 0; i < count; i++) reset_row(data, rows[i], options);
}

static void test_an_env_that_only_resets_in_groups(shoal_autoreset mode) {
  shoal_env grouped = env;
  grouped.step_group_ = NULL;
  grouped.reset_group_ = reset_full_group;
  shoal_option options[3];
  shoal_pool_desc desc = describe((setup){0, 1, mode}, options);
  shoal_pool* pools[] = {make_pool(desc), NULL};
  desc.env = &grouped;
  pools[1] = make_pool(desc);

  shoal_random random = shoal_random_seeded((shoal_seed){mode});
  for (int turn = 0; turn < NUM_STEPS; turn++) {
    call next = {turn ? STEP : RESET};
    for (size_t i = 0; i < NUM_ENVS; i++) next.actions[i] = draw_action(&random);
    compare_call(pools, &next);
    CHECK(turn || restarted.rows == NUM_ENVS);
    check_full(&restarted, SHOAL_MAX_GROUP_SIZE_, 0);
  }
  for (int i = 0; i < 2; i++) shoal_pool_destroy(pools[i]);
}

//----------------------------------------- declarations ------------------------------------------

static void test_declarations(void) {
  shoal_option options[3];
  shoal_pool* pool = NULL;
  for (size_t size = 12; size <= 32; size += 20) {
    shoal_pool_desc desc = describe((setup){size}, options);
    CHECK_FAILS(shoal_pool_create(&desc, &pool, &error), SHOAL_BAD_VALUE,
                "a power of two up to 16");
  }
  shoal_env lacking = env;
  lacking.reset_group_ = NULL;
  shoal_pool_desc desc = describe((setup){4}, options);
  desc.env = &lacking;
  CHECK_FAILS(shoal_pool_create(&desc, &pool, &error), SHOAL_BAD_VALUE, "needs step_group_ and");
}

int main(void) {
  for (size_t size = 2; size <= SHOAL_MAX_GROUP_SIZE_; size *= 2) {
    for (int mode = SHOAL_NEXT_STEP; mode <= SHOAL_DISABLED; mode++) {
      for (int threads = 1; threads <= 2; threads++) {
        test_pool((setup){size, threads, (shoal_autoreset)mode, 2000});
        test_pure((setup){size, threads, (shoal_autoreset)mode, 2000});
      }
    }
  }
  test_an_env_that_only_resets_in_groups(SHOAL_NEXT_STEP);
  test_an_env_that_only_resets_in_groups(SHOAL_SAME_STEP);
  test_two_groups_use_two_threads(RESET);
  test_two_groups_use_two_threads(STEP);
  test_two_groups_use_two_threads(SEND);
  test_interrupts();
  test_restore();
  test_declarations();
  return 0;
}
