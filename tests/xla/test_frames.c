// The handlers, driven by hand-built call frames, so that the sanitizers see them.

#include <stdatomic.h>

#include "engine/results.h"
#include "xla/frames.h"
#include "xla/handles.h"

enum { NUM_ENVS = 3, NUM_BUFFERS = 8 };

// Sends a handler XLA's metadata query, and returns the answer.
static xla_metadata query_metadata(const char* target, bool is_cuda, const xla_api* api) {
  xla_metadata metadata = {.traits = 2};
  xla_metadata_extension query = {{.type = XLA_METADATA_EXTENSION}, &metadata};
  CHECK(!send_frame(target, is_cuda, &(xla_frame){{.extensions = &query.base}, api}));
  CHECK(metadata.version.major == 0);
  return metadata;
}

static int negotiate(const xla_api* api) {
  return query_metadata("shoal_pool_step_v1", false, api).version.minor;
}

static void test_only_work_on_the_device_may_be_captured(void) {
  const char* on_host[] = {
      "shoal_pool_send_v1", "shoal_pool_recv_v1",    "shoal_pool_step_v1", "shoal_pure_reset_v1",
      "shoal_pure_step_v1", "shoal_pure_observe_v1", "shoal_op_v1",        NULL};
  const char* on_device[] = {"shoal_resident_reset_v1",   "shoal_resident_step_v1",
                             "shoal_resident_observe_v1", "shoal_captured_op_v1",
                             "shoal_kernel_v1",           NULL};
  for (const char** name = on_host; *name; name++)
    CHECK(query_metadata(*name, true, NULL).traits == 0);
  for (const char** name = on_device; *name; name++) {
    CHECK(query_metadata(*name, true, NULL).traits == XLA_CAPTURABLE &&
          query_metadata(*name, false, NULL).traits == 0);
  }
}

static void test_versions(void) {
  CHECK(negotiate(NULL) == 1);
  CHECK(negotiate(&(xla_api){.version.minor = 3}) == 3);
  CHECK(negotiate(&(xla_api){.version.minor = 99}) == XLA_NEWEST_MINOR_VERSION);
}

// Steps three CartPoles, and returns the error's message or NULL. Unless `corrupted` is negative,
// the buffer of that index has a wrong dtype or length.
static const char* step(shoal_handle handle, int corrupted, bool corrupt_dtype) {
  shoal_handle returned = {0};
  int32_t actions[NUM_ENVS] = {0, 1, 1};
  float reward[NUM_ENVS];
  uint8_t flags[2][NUM_ENVS];
  int32_t elapsed[NUM_ENVS];
  float obs[NUM_ENVS][4];
  frame_parts call = {"shoal_pool_step_v1"};
  add_operand(&call, XLA_U32, &handle, 2, 0);
  add_operand(&call, XLA_S32, actions, NUM_ENVS, 0);
  add_result(&call, XLA_U32, &returned, 2, 0);
  add_result(&call, XLA_F32, reward, NUM_ENVS, 0);
  add_result(&call, XLA_PRED, flags[0], NUM_ENVS, 0);
  add_result(&call, XLA_PRED, flags[1], NUM_ENVS, 0);
  add_result(&call, XLA_S32, elapsed, NUM_ENVS, 0);
  add_result(&call, XLA_F32, obs, NUM_ENVS, 4);
  if (corrupted >= 0 && corrupt_dtype) call.buffers[corrupted].dtype = 1000;
  if (corrupted >= 0 && !corrupt_dtype) call.dims[corrupted][0] = 1;

  const char* message = run_stages(&call);
  if (message) return message;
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
  test_only_work_on_the_device_may_be_captured();
  test_every_buffer_is_checked();
  test_a_pool_outlasts_the_calls_that_borrowed_it();
  return 0;
}
