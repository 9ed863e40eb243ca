// Staging (host code on a GPU's arrays), against the stand-in driver.

#include <stdalign.h>
#include <stdatomic.h>

#include "cuda/slots.h"
#include "cuda/stand_in/stand_in.h"
#include "engine/results.h"
#include "xla/frames.h"
#include "xla/handles.h"

//------------------------------------------- handles ---------------------------------------------

enum { NUM_ARRAYS = 11, STEPS = 12 };

// A pool, and a call that steps it, with the call's arrays.
typedef struct pool_call {
  shoal_handle handle;
  frame_parts call;
  uint8_t* arrays[NUM_ARRAYS];
  size_t bytes[NUM_ARRAYS];
} pool_call;

// Opens a same-step pool that is stepped with env ids, which is the call with the most arrays.
static void open_call(pool_call* self, int64_t envs, bool is_cuda) {
  shoal_pool* pool = make_pool((shoal_pool_desc){
      "CartPole-v1", .num_envs = envs, .max_episode_steps = 5, .autoreset = SHOAL_SAME_STEP});
  void* obs = malloc((size_t)envs * 16);
  CHECK_OK(shoal_pool_reset(pool, &(shoal_reset_desc){.seed = &(shoal_seed){1}},
                            &(shoal_timestep){&obs}, NULL));
  free(obs);
  CHECK_OK(shoal_handle_open(pool, &self->handle, NULL));
  shoal_pool_destroy(pool);

  static const int dtypes[NUM_ARRAYS] = {XLA_U32,  XLA_S32, XLA_S32, XLA_U32, XLA_F32, XLA_PRED,
                                         XLA_PRED, XLA_S32, XLA_F32, XLA_F32, XLA_S32};
  self->call = (frame_parts){"shoal_pool_step_v1", is_cuda};
  for (int i = 0; i < NUM_ARRAYS; i++) {
    int64_t rows = dtypes[i] == XLA_U32 ? 2 : envs;
    int64_t columns = i == 8 || i == 9 ? 4 : 0;
    self->bytes[i] = (size_t)(rows * (columns ? columns : 1) * (dtypes[i] == XLA_PRED ? 1 : 4));
    void* data = self->arrays[i] = calloc(1, self->bytes[i]);
    if (is_cuda) data = stand_in_lend(data, self->bytes[i]);
    (i < 3 ? add_operand : add_result)(&self->call, dtypes[i], data, rows, columns);
  }
  memcpy(self->arrays[0], &self->handle, sizeof self->handle);
  for (int32_t i = 0; i < envs; i++) {
    ((int32_t*)self->arrays[1])[i] = i % 2;
    ((int32_t*)self->arrays[2])[i] = (int32_t)envs - 1 - i;
  }
}

static void close_call(pool_call* self) {
  for (int i = 0; i < NUM_ARRAYS; i++) {
    if (self->call.is_cuda) stand_in_take_back(self->call.buffers[i].data);
    free(self->arrays[i]);
  }
  shoal_handle_close(self->handle);
}

static void check_same_results(const pool_call* a, const pool_call* b) {
  for (int i = 4; i < NUM_ARRAYS; i++) CHECK(same_bytes(a->arrays[i], b->arrays[i], a->bytes[i]));
}

static void test_a_step_makes_one_wait_and_at_most_three_transfers(int64_t envs) {
  static pool_call on_gpu;
  static pool_call on_cpu;
  open_call(&on_gpu, envs, true);
  open_call(&on_cpu, envs, false);
  on_gpu.call.stream = stand_in_stream(0);
  CHECK(!run_stage(&on_gpu.call, XLA_INITIALIZE) && !run_stage(&on_gpu.call, XLA_INITIALIZE));

  for (int step = 0; step < STEPS; step++) {
    stand_in_count();
    CHECK(!run_stage(&on_gpu.call, XLA_EXECUTE) && !run_stages(&on_cpu.call));
    stand_in_counts counts = stand_in_count();
    CHECK(counts.waits == 1 && counts.launches == 2 && counts.copies == (envs > 10000));
    CHECK(!counts.pageable_copies && !counts.allocations);
    if (step % 3 == 2) {
      stand_in_finish(on_gpu.call.stream);
      check_same_results(&on_gpu, &on_cpu);
    }
  }

  // a refused step leaves the staging usable
  ((int32_t*)on_gpu.arrays[1])[0] = 7;
  CHECK(says(run_stages(&on_gpu.call), "is 7, but must be"));
  CHECK(!stand_in_count().allocations);
  close_call(&on_gpu);
  close_call(&on_cpu);
}

// The first call's results are not yet copied to the device when the second, on another stream,
// reuses the slot.
static void test_staging_is_not_reused_too_soon(void) {
  static pool_call calls[3];
  for (int i = 0; i < 3; i++) open_call(&calls[i], 50, i < 2);
  memset(calls[1].arrays[1], 0, calls[1].bytes[1]);
  for (int i = 0; i < 2; i++) calls[i].call.stream = stand_in_stream(i);
  for (int i = 0; i < 3; i++) CHECK(!run_stages(&calls[i].call));
  for (int i = 0; i < 2; i++) stand_in_finish(stand_in_stream(1 - i));
  check_same_results(&calls[0], &calls[2]);
  for (int i = 0; i < 3; i++) close_call(&calls[i]);
}

static void* step_on_a_device(void* next) {
  int index = atomic_fetch_add((atomic_int*)next, 1);
  pool_call* pair = malloc(2 * sizeof *pair);
  stand_in_enter(index % 2);
  for (int i = 0; i < 2; i++) open_call(&pair[i], 20 + 300 * index, i == 0);
  pair[0].call.stream = stand_in_stream(index / 2);
  for (int step = 0; step < 100; step++) {
    CHECK(!run_stages(&pair[0].call) && !run_stages(&pair[1].call));
    stand_in_finish(pair[0].call.stream);
    check_same_results(&pair[0], &pair[1]);
  }
  for (int i = 0; i < 2; i++) close_call(&pair[i]);
  stand_in_leave();
  free(pair);
  return NULL;
}

//------------------------------------------- mirrors ---------------------------------------------

enum { STATE_BYTES = 300007, CHANGES = 20 };

static _Thread_local uint8_t expected[STATE_BYTES];
static _Thread_local shoal_random random_bytes;
static _Thread_local bool hook_fails;

// The hook: checks that it was given the expected state, and changes some bytes in both.
static shoal_status update(const shoal_op_call* call, shoal_error* error) {
  uint8_t* state = call->outputs[0].data;
  size_t bytes = call->outputs[0].count;
  CHECK(state == call->inputs[0].data && same_bytes(state, expected, bytes));
  if (!bytes) return SHOAL_OK;
  for (int i = 0; i < CHANGES; i++) {
    size_t index = i ? draw_below(&random_bytes, bytes) : bytes - 1;
    state[index]++;
    expected[index] += !hook_fails;
  }
  return hook_fails ? shoal_fail(error, SHOAL_BAD_VALUE, "half done") : SHOAL_OK;
}

static shoal_status update_on_device(uint8_t* memory, size_t bytes) {
  shoal_device* device = NULL;
  CHECK_OK(shoal_device_current(&device, NULL));
  shoal_buffer state = {stand_in_lend(memory, bytes), SHOAL_UINT8, .count = bytes};
  shoal_op_call call = {&state, &state, .num_inputs = 1, .num_outputs = 1,
                        .stream = stand_in_stream(0)};
  shoal_status status = shoal_staging_run(device, &call, update, NULL);
  stand_in_finish(call.stream);
  stand_in_take_back(state.data);
  CHECK(same_bytes(memory, expected, bytes));
  return status;
}

static void test_only_changes_are_copied_whatever_is_done_to_the_state(void) {
  static alignas(16) uint8_t memory[STATE_BYTES + 1];
  random_bytes = shoal_random_seeded((shoal_seed){2});
  for (size_t i = 0; i < STATE_BYTES; i++) memory[i] = expected[i] = (uint8_t)(i * i >> 3);
  CHECK_OK(update_on_device(memory, STATE_BYTES));

  for (int round = 0; round < 30; round++) {
    // XLA may change any of it between calls
    for (int i = 0; i < round % 4; i++) {
      size_t index = draw_below(&random_bytes, STATE_BYTES);
      memory[index] = ++expected[index];
    }
    stand_in_count();
    CHECK_OK(update_on_device(memory, STATE_BYTES));
    stand_in_counts counts = stand_in_count();
    CHECK(counts.bytes_down < 400 && counts.bytes_up < (size_t)CHANGES * 400 && counts.waits == 1);
  }

  hook_fails = true;
  CHECK(update_on_device(memory, STATE_BYTES));
  hook_fails = false;
  CHECK_OK(update_on_device(memory, STATE_BYTES));

  // other sizes have mirrors of their own, of which only a few are kept
  size_t before = stand_in_live();
  for (size_t i = 0; i < 20; i++) CHECK_OK(update_on_device(memory, STATE_BYTES - i % 10 * 100));
  CHECK(stand_in_live() <= before + (size_t)3 * (SHOAL_MAX_IDLE_MIRRORS - 1));

  memcpy(memory + 1, expected, STATE_BYTES);
  CHECK_OK(update_on_device(memory + 1, STATE_BYTES));
}

static shoal_status copy_each(const shoal_op_call* call, shoal_error* error) {
  (void)error;
  for (size_t i = 0; i < call->num_inputs; i++)
    memcpy(call->outputs[i].data, call->inputs[i].data, call->inputs[i].count);
  return SHOAL_OK;
}

static void test_more_arrays_than_one_launch_takes(void) {
  enum { COUNT = SHOAL_MAX_BUFFERS / 2 };
  static uint8_t memory[2][COUNT][COUNT];
  shoal_buffer buffers[2][COUNT];
  uint8_t* lent = stand_in_lend(memory, sizeof memory);
  for (size_t i = 0; i < COUNT; i++) {
    memset(memory[0][i], (int)i, i);
    for (size_t side = 0; side < 2; side++)
      buffers[side][i] = (shoal_buffer){lent + (side * COUNT + i) * COUNT, SHOAL_UINT8, .count = i};
  }
  shoal_device* device = NULL;
  CHECK_OK(shoal_device_current(&device, NULL));
  shoal_op_call call = {buffers[0], buffers[1], .num_inputs = COUNT, .num_outputs = COUNT,
                        .stream = stand_in_stream(0)};
  CHECK_OK(shoal_staging_run(device, &call, copy_each, NULL));
  stand_in_finish(call.stream);
  stand_in_take_back(lent);
  CHECK(same_bytes(memory[0], memory[1], sizeof memory[0]));
}

static void* grow_the_staging(void* unused) {
  static pool_call one;
  stand_in_enter(0);
  open_call(&one, 90000, true);
  one.call.stream = stand_in_stream(0);
  size_t live = stand_in_live();
  stand_in_count();
  CHECK(!run_stages(&one.call) && stand_in_count().allocations == 1 && stand_in_live() == live);
  stand_in_finish(one.call.stream);
  close_call(&one);
  stand_in_leave();
  return unused;
}

// The old slot is freed while the copy of its last results is still pending, on another stream.
static void test_growing_leaves_another_threads_capture_alone(void) {
  static pool_call calls[2];
  for (int i = 0; i < 2; i++) open_call(&calls[i], 50, i == 0);
  calls[0].call.stream = stand_in_stream(1);
  for (int i = 0; i < 2; i++) CHECK(!run_stages(&calls[i].call));
  stand_in_begin_capture(stand_in_stream(2));
  run_together(1, grow_the_staging, NULL);
  CHECK(stand_in_end_capture(stand_in_stream(2), 0) == 0);
  check_same_results(&calls[0], &calls[1]);
  for (int i = 0; i < 2; i++) close_call(&calls[i]);
}

static void test_the_wait_setting(void) {
  static pool_call one;
  open_call(&one, 5, true);
  one.call.stream = stand_in_stream(0);
  setenv("SHOAL_CUDA_WAIT", "nap", 1);
  CHECK(says(run_stages(&one.call), "SHOAL_CUDA_WAIT must be spin or sleep, not 'nap'"));
  setenv("SHOAL_CUDA_WAIT", "sleep", 1);
  CHECK(!run_stages(&one.call) && stand_in_count().sleeping_events == 1);
  unsetenv("SHOAL_CUDA_WAIT");
  stand_in_finish(one.call.stream);
  close_call(&one);
}

int main(void) {
  stand_in_enter(0);
  test_the_wait_setting();
  test_a_step_makes_one_wait_and_at_most_three_transfers(3);
  test_a_step_makes_one_wait_and_at_most_three_transfers(20001);
  test_staging_is_not_reused_too_soon();
  test_only_changes_are_copied_whatever_is_done_to_the_state();
  test_more_arrays_than_one_launch_takes();
  test_growing_leaves_another_threads_capture_alone();
  atomic_int next = 0;
  run_together(4, step_on_a_device, &next);
  stand_in_leave();
  return 0;
}
