// Each allocation fails in turn. A call must then either manage without, or say that memory ran out
// and work when it is tried again. The results must be the same, and no more may be left allocated.

#include <sys/mman.h>
#include <sys/wait.h>

#include "base/crc.h"
#include "cuda/add_kernel.h"
#include "cuda/stand_in/stand_in.h"
#include "engine/pool/pool_internal.h"
#include "engine/pure/canary.h"
#include "engine/pure/resident.h"
#include "fuzz/trials.h"
#include "soak/shortage.h"
#include "xla/env_keys.h"
#include "xla/frames.h"
#include "xla/handles.h"
#include "xla/user_ops.h"

enum { ROWS = 4 };

//-------------------------------------------- trials ---------------------------------------------

typedef struct outcome {
  uint32_t digest;  // a checksum of every result
  size_t refusals;  // the allocations that were made to fail
  size_t errors;    // the calls that reported it
  size_t live;      // the blocks left allocated
  size_t live_on_gpu;
} outcome;

static outcome* current;  // shared with the process that runs the trial

static void digest(const void* bytes, size_t size) {
  current->digest = shoal_crc32(current->digest, bytes, size);
}

// Checks that a failure is the trial's first and a clean out-of-memory error, and stops injecting.
static bool must_retry(shoal_status status, const shoal_error* error) {
  shortage_watch(0, 0);
  if (!status) return false;
  bool is_clean = status == SHOAL_NO_MEMORY && strstr(error->message, "memory");
  if (!is_clean) (void)fprintf(stderr, "status %d: %s\n", (int)status, error->message);
  CHECK(is_clean && shortage_refusals() && !current->errors++);
  shortage_plan(0, false);
  return true;
}

// Makes a call that passes `&error` with fault injection on, and retries without it if it fails.
#define CALL_WITH_RETRY(call)           \
  do {                                  \
    shoal_error error = {""};           \
    do {                                \
      shortage_watch(0, UINTPTR_MAX);   \
    } while (must_retry(call, &error)); \
  } while (0)

typedef void scenario(const shoal_pool_desc* desc);

// Plays a scenario in a child process, which has no workers, env keys or devices yet.
static outcome run_trial(scenario* play, const shoal_pool_desc* desc, size_t nth, bool is_lasting) {
  *current = (outcome){0};
  if (fork() == 0) {
    shortage_plan(nth, is_lasting);
    play(desc);
    current->refusals = shortage_refusals();
    current->live = shortage_live();
    current->live_on_gpu = stand_in_live();
    _exit(0);
  }
  int status = 0;
  CHECK(wait(&status) > 0);
  if (status) (void)fprintf(stderr, "%s, request %zu\n", desc->id ? desc->id : "an env", nth);
  CHECK(status == 0);
  return *current;
}

static size_t total_trials, total_errors;

// Runs a scenario with each allocation failing in turn, both alone and with all that follow it.
// Returns how many blocks the scenario keeps when nothing fails.
static size_t fail_each(scenario* play, const shoal_pool_desc* desc) {
  outcome usual = run_trial(play, desc, 0, false);
  size_t errors_before = total_errors;
  for (size_t i = 0;; i++, total_trials++) {
    outcome got = run_trial(play, desc, i / 2 + 1, i % 2);
    if (!got.refusals) break;
    CHECK(got.digest == usual.digest);
    CHECK(got.live <= usual.live && got.live_on_gpu == usual.live_on_gpu);
    total_errors += got.errors;
  }
  CHECK(total_errors > errors_before);
  return usual.live;
}

//------------------------------------------- the engine ------------------------------------------

static const double zeros[ROWS * 8];
static const shoal_array no_actions = {zeros, SHOAL_FLOAT64, ROWS}, all_envs;

static void digest_results(const results* got) {
  for (size_t i = 0; i < got->count; i++) digest(got->arrays[i], got->rows * got->row_bytes[i]);
}

static void play_pool(const shoal_pool_desc* desc) {
  shoal_pool* pool = NULL;
  CALL_WITH_RETRY(shoal_pool_create(desc, &pool, &error));
  results got;
  make_results(&got, pool, ROWS, false);
  size_t size = shoal_snapshot_size(&pool->batch, ROWS);
  uint8_t* saved = malloc(size);

  CALL_WITH_RETRY(
      shoal_pool_reset(pool, &(shoal_reset_desc){.seed = &(shoal_seed){7}}, &got.out, &error));
  CALL_WITH_RETRY(shoal_pool_step(pool, no_actions, all_envs, &got.out, &error));
  digest_results(&got);
  CALL_WITH_RETRY(shoal_pool_snapshot(pool, all_envs, saved, &error));
  CALL_WITH_RETRY(shoal_pool_async_reset(pool, NULL, &error));
  CALL_WITH_RETRY(shoal_pool_recv(pool, 0, &got.out, &error));
  CALL_WITH_RETRY(shoal_pool_restore(pool, (shoal_bytes){saved, size}, all_envs, &got.out, &error));
  CALL_WITH_RETRY(shoal_pool_send(pool, no_actions, all_envs, &error));
  CALL_WITH_RETRY(shoal_pool_recv(pool, 0, &got.out, &error));
  digest_results(&got);
  CALL_WITH_RETRY(shoal_pool_close(pool, &error));
  shoal_pool_destroy(pool);
  free_results(&got);
  free(saved);
}

static shoal_status write_source(const shoal_batch* batch, shoal_error* error) {
  char* source = shoal_resident_source(batch);
  if (!source) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory");
  digest(source, strlen(source));
  free(source);
  return SHOAL_OK;
}

static void play_pure(const shoal_pool_desc* desc) {
  shoal_pure* pure = NULL;
  CALL_WITH_RETRY(shoal_pure_open(desc, &pure, &error));
  const shoal_batch* batch = &pure->batch;
  results got = {.rows = ROWS};
  got.out.outputs = add_outputs(&got, batch);
  got.out.terminated = add_array(&got, 1);
  got.out.truncated = add_array(&got, 1);
  shoal_pure_call call = {ROWS, .keys = (uint32_t[ROWS]){1, 2, 3, 4}, 1, got.out, no_actions};
  for (size_t i = 0; i < batch->descriptor.num_columns; i++) {
    call.old_state[i] = call.state[i] = calloc(ROWS, batch->column_bytes[i]);
  }

  CALL_WITH_RETRY(shoal_pure_reset(pure, &call, &error));
  CALL_WITH_RETRY(shoal_pure_step(pure, &call, &error));
  digest_results(&got);
  CALL_WITH_RETRY(shoal_play_with_canaries(batch, no_actions, true, &error));
  if (batch->env->is_portable) CALL_WITH_RETRY(write_source(batch, &error));
  for (size_t i = 0; i < batch->descriptor.num_columns; i++) free(call.state[i]);
  free_results(&got);
  shoal_pure_close(pure);
}

static void test_env(shoal_pool_desc desc) {
  desc.num_envs = ROWS;
  desc.num_threads = 2;
  CHECK(fail_each(play_pool, &desc) == 0);
  CHECK(fail_each(play_pure, &desc) == 0);
}

// One Minigrid id is enough, as all open the same way. MuJoCo's ids and real Atari games need
// Python.
static void test_each_env_that_needs_no_file(void) {
  for (size_t i = 0; shoal_listing_at(i); i++) {
    const shoal_listing* listing = shoal_listing_at(i);
    if (says("classic_control toy_text", listing->family)) test_env((shoal_pool_desc){listing->id});
  }
  test_env((shoal_pool_desc){"MiniGrid-Fetch-5x5-N2-v0"});
  for (size_t i = 0; i < NUM_STACKS; i++) test_env(wrapped_desc(i));
}

static void test_atari(void) {
  char path[] = "/tmp/shoal-rom-XXXXXX";
  write_family_file(family_cases_find("atari"), path);
  shoal_option options[] = {{"rom", .text = path}, {"_any_rom", 1}};
  test_env((shoal_pool_desc){"ALE/Tetris-v5", .options = options, .num_options = 2});
  CHECK(unlink(path) == 0);
}

static void test_a_users_env(void) {
  test_env((shoal_pool_desc){.env = &probe_env});
  shoal_env packed = probe_env;
  packed.layout.action = (shoal_field){0};
  packed.layout.actions[0] = (shoal_field){"push", SHOAL_FLOAT64, .range = {-1, 1}};
  packed.layout.actions[1] = (shoal_field){"seconds", SHOAL_FLOAT64, .range = {0, 1}};
  test_env((shoal_pool_desc){.env = &packed});
}

//------------------------------------------ the handlers -----------------------------------------

static bool on_gpu;
static _Alignas(16) uint8_t buffers[16][256];

static void begin_call(frame_parts* call, const char* target) {
  memset(buffers, 0, sizeof buffers);
  *call = (frame_parts){target, on_gpu, on_gpu ? stand_in_stream(0) : NULL};
}

static void* next_buffer(const frame_parts* call) {
  void* buffer = buffers[call->num_buffers];
  return on_gpu ? stand_in_lend(buffer, sizeof *buffers) : buffer;
}

// Runs a call. XLA passes on only an error's message, so any failure counts as SHOAL_NO_MEMORY.
static shoal_status run_call(frame_parts* call, shoal_error* error) {
  const char* message = run_stages(call);
  return message ? shoal_fail(error, SHOAL_NO_MEMORY, "%s", message) : SHOAL_OK;
}

static void finish_call(frame_parts* call, int64_t first_digested) {
  CALL_WITH_RETRY(run_call(call, &error));
  if (on_gpu) stand_in_finish(call->stream);
  for (int64_t i = 0; i < call->num_buffers; i++) {
    if (on_gpu) stand_in_take_back(call->buffers[i].data);
    if (i >= first_digested) digest(buffers[i], sizeof *buffers);
  }
}

static void play_handle(const shoal_pool_desc* desc) {
  shoal_pool* pool = make_pool(*desc);
  CHECK_OK(shoal_pool_reset(pool, &(shoal_reset_desc){.seed = &(shoal_seed){7}},
                            &(shoal_timestep){(void*[]){buffers}}, NULL));
  shoal_handle handle;
  CALL_WITH_RETRY(shoal_handle_open(pool, &handle, &error));
  frame_parts call;
  begin_call(&call, "shoal_pool_step_v1");
  memcpy(buffers[0], &handle, sizeof handle);
  add_operand(&call, XLA_U32, next_buffer(&call), 2, 0);
  add_operand(&call, XLA_S32, next_buffer(&call), ROWS, 0);
  add_result(&call, XLA_U32, next_buffer(&call), 2, 0);
  const int dtypes[] = {XLA_F32, XLA_PRED, XLA_PRED, XLA_S32};
  for (int i = 0; i < 4; i++) add_result(&call, dtypes[i], next_buffer(&call), ROWS, 0);
  add_result(&call, XLA_F32, next_buffer(&call), ROWS, 4);
  finish_call(&call, 3);
  shoal_handle_close(handle);
  shoal_pool_destroy(pool);
}

// Calls an env by a key that another process made, as an exported program does.
static void play_env_key(const shoal_pool_desc* desc) {
  char* env_key = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (fork() == 0) {
    const char* written = NULL;
    CHECK_OK(shoal_env_key_add(desc, &(shoal_pure*){NULL}, &written, NULL));
    (void)snprintf(env_key, 4096, "%s", written);
    _exit(0);
  }
  CHECK(wait(NULL) > 0);

  shoal_pure* local = NULL;
  CHECK_OK(shoal_pure_open(desc, &local, NULL));
  frame_parts call;
  begin_call(&call, "shoal_pure_reset_v1");
  add_text(&call, "env", env_key);
  add_operand(&call, XLA_U32, next_buffer(&call), ROWS, 1);
  for (size_t i = 0; i < local->batch.descriptor.num_columns; i++) {
    int64_t bytes = (int64_t)local->batch.column_bytes[i];
    add_result(&call, XLA_U8, next_buffer(&call), ROWS, bytes > 1 ? bytes : 0);
  }
  add_result(&call, XLA_F32, next_buffer(&call), ROWS, 4);
  finish_call(&call, 0);
  shoal_pure_close(local);
}

static shoal_status copy_table(const shoal_op_call* call, const void* from, void* to,
                               shoal_error* error) {
  if (call->is_cuda) {
    shoal_launch launch = {"add", {ROWS}, {1}, {&from, &to, &(int32_t){0}}};
    return shoal_op_launch(call, &launch, error);
  }
  memcpy(to, from, ROWS * sizeof(int32_t));
  return SHOAL_OK;
}

static shoal_status keep_table(const shoal_op_call* call, void** state, shoal_error* error) {
  shoal_status status = shoal_op_allocate(call, ROWS * sizeof(int32_t), state, error);
  return status ? status : copy_table(call, call->constants[0].data, *state, error);
}

static shoal_status give_table(const shoal_op_call* call, shoal_error* error) {
  return copy_table(call, call->state, call->outputs[0].data, error);
}

static void play_op(const shoal_pool_desc* desc) {
  (void)desc;
  static const shoal_op op = {
      "table",
      .outputs = {{"y", SHOAL_INT32, "n"}},
      .cpu = give_table,
      .cuda = give_table,
      .constants = {{"table", SHOAL_INT32, "n"}, {"more", SHOAL_INT32, "n"}},
      .set_up = keep_table,
      .has_kernels = true};
  shoal_buffer table = {(int32_t[ROWS]){1, 2, 3, 4}, SHOAL_INT32, 1, (int64_t[]){ROWS}, ROWS};
  shoal_user_op* entry = NULL;
  CALL_WITH_RETRY(
      shoal_user_op_open(&op, "table", (shoal_buffer[]){table, table}, 2, &entry, &error));

  packed_image image = pack(80, true, PLAIN_ADD_PTX);
  frame_parts call;
  begin_call(&call, "shoal_op_v1");
  add_result(&call, XLA_S32, next_buffer(&call), ROWS, 0);
  add_text(&call, "_op", "table");
  add_text(&call, "_name", "table");
  add_text(&call, "_digest", "table");
  add_text(&call, "_kernels", "add/3");
  add_bytes(&call, "_images", &image, sizeof image);
  finish_call(&call, 0);
  CHECK(same_bytes(buffers[0], table.data, ROWS * sizeof(int32_t)));
  shoal_user_op_close(entry);
}

static void test_the_handlers(void) {
  shoal_pool_desc desc = {"CartPole-v1", .num_envs = ROWS};
  fail_each(play_env_key, &desc);
  fail_each(play_op, &desc);

  stand_in_enter(0);
  on_gpu = true;
  fail_each(play_handle, &desc);
  fail_each(play_env_key, &desc);
  fail_each(play_op, &desc);
  stand_in_leave();
}

int main(void) {
  current = mmap(NULL, sizeof *current, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  test_each_env_that_needs_no_file();
  test_atari();
  test_a_users_env();
  test_the_handlers();
  printf("%zu shortages: %zu clean errors, and the rest did no harm\n", total_trials, total_errors);
  return 0;
}
