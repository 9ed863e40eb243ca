// The handlers, driven by hand-built call frames, so that the sanitizers see them.

#include <stdatomic.h>

#include "engine/results.h"
#include "xla/abi.h"
#include "xla/handles.h"
#include "xla/pool_targets.h"

enum { NUM_ENVS = 3, NUM_BUFFERS = 8, NUM_OPERANDS = 2 };

static _Thread_local shoal_error last_error;

static xla_error* keep_error(xla_error_args* args) {
  shoal_fail(&last_error, SHOAL_OK, "%s", args->message);
  return (xla_error*)&last_error;
}

static xla_error* call(const char* name, xla_frame* frame) {
  return ((xla_error * (*)(xla_frame*)) shoal_pool_target(name)->handler)(frame);
}

static int negotiate(const xla_api* api) {
  xla_metadata metadata = {.traits = 1};
  xla_metadata_extension query = {{.type = XLA_METADATA_EXTENSION}, &metadata};
  CHECK(!call("step", &(xla_frame){{.extensions = &query.base}, api}));
  CHECK(metadata.version.major == 0 && metadata.traits == 0);
  return metadata.version.minor;
}

static void test_versions(void) {
  CHECK(negotiate(NULL) == 1);
  CHECK(negotiate(&(xla_api){.version.minor = 3}) == 3);
  CHECK(negotiate(&(xla_api){.version.minor = 99}) == XLA_NEWEST_MINOR_VERSION);
}

// Steps three CartPoles, with one buffer's dtype or length spoilt if `spoilt` is an index.
static const char* step(shoal_handle handle, int spoilt, bool spoil_dtype) {
  shoal_handle returned = {0};
  int32_t actions[NUM_ENVS] = {0, 1, 1};
  float reward[NUM_ENVS];
  uint8_t flags[2][NUM_ENVS];
  int32_t elapsed[NUM_ENVS];
  float obs[NUM_ENVS][4];
  int64_t rows[] = {NUM_ENVS, 4};
  int64_t pair[] = {2};
  xla_buffer buffers[NUM_BUFFERS] = {
      {{0}, XLA_U32, &handle, 1, pair},   {{0}, XLA_S32, actions, 1, rows},
      {{0}, XLA_U32, &returned, 1, pair}, {{0}, XLA_F32, reward, 1, rows},
      {{0}, XLA_PRED, flags[0], 1, rows}, {{0}, XLA_PRED, flags[1], 1, rows},
      {{0}, XLA_S32, elapsed, 1, rows},   {{0}, XLA_F32, obs, 2, rows}};
  int64_t too_short[] = {1, 4};
  if (spoilt >= 0 && spoil_dtype) buffers[spoilt].dtype = 1000;
  if (spoilt >= 0 && !spoil_dtype) buffers[spoilt].dims = too_short;

  int kinds[NUM_BUFFERS];
  void* items[NUM_BUFFERS];
  for (int i = 0; i < NUM_BUFFERS; i++) {
    kinds[i] = XLA_BUFFER_OPERAND;
    items[i] = &buffers[i];
  }
  xla_frame frame = {.api = &(xla_api){.create_error = keep_error},
                     .operands = {{0}, NUM_OPERANDS, kinds, items},
                     .results = {{0}, NUM_BUFFERS - NUM_OPERANDS, kinds, items + NUM_OPERANDS}};
  if (call("step", &frame)) return last_error.message;
  CHECK(same_bytes(&returned, &handle, sizeof handle));
  return NULL;
}

// Returns a handle that holds the only reference to its pool.
static shoal_handle open_cartpoles(void) {
  shoal_pool* pool = make_pool((shoal_pool_desc){"CartPole-v1", .num_envs = NUM_ENVS});
  float obs[NUM_ENVS][4];
  CHECK_OK(shoal_pool_reset(pool, NULL, &(shoal_timestep){(void*[]){obs}}, NULL));
  shoal_handle handle;
  CHECK_OK(shoal_handle_open(pool, &handle, NULL));
  shoal_pool_destroy(pool);
  return handle;
}

static void test_every_buffer_is_checked(void) {
  shoal_handle handle = open_cartpoles();
  CHECK(!step(handle, -1, false));
  for (int i = 0; i < NUM_BUFFERS; i++) CHECK(step(handle, i, false) && step(handle, i, true));
  CHECK(step((shoal_handle){handle.slot, handle.tag + 1}, -1, false));
  CHECK(step((shoal_handle){UINT32_MAX, handle.tag}, -1, false));
  CHECK(step((shoal_handle){0, 0}, -1, false));
  shoal_handle_close(handle);
}

static atomic_int steps;

static void* step_until_stale(void* handle) {
  const char* message = NULL;
  while (!(message = step(*(shoal_handle*)handle, -1, false))) atomic_fetch_add(&steps, 1);
  CHECK(strstr(message, "names no pool") != NULL);
  return NULL;
}

static void test_a_pool_outlasts_the_calls_that_borrowed_it(void) {
  for (int round = 0; round < 50; round++) {
    shoal_handle handle = open_cartpoles();
    CHECK(handle.slot == 0);
    atomic_store(&steps, 0);
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) threads[i] = start_thread(step_until_stale, &handle);
    while (atomic_load(&steps) < 100) sleep_ms(1);
    shoal_handle_close(handle);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
  }
}

int main(void) {
  test_versions();
  test_every_buffer_is_checked();
  test_a_pool_outlasts_the_calls_that_borrowed_it();
  return 0;
}
