// The backends in other processes, under the sanitizers: each gives the bytes of a local pool.
//
// The shards are pools in this process, behind a link that only calls them. The children are forks.

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system_processes.h"
#include "engine/backends/processes.h"
#include "engine/backends/remote.h"
#include "engine/backends/shards.h"
#include "engine/results.h"
#include "engine/stacks.h"

enum { NUM_ENVS = 11, NUM_WORKERS = 3, STEPS = 40 };

static size_t count_envs_of(size_t worker) {
  return shoal_first_env_of(worker + 1, NUM_WORKERS, NUM_ENVS) -
         shoal_first_env_of(worker, NUM_WORKERS, NUM_ENVS);
}

static shoal_pool* make_as(shoal_pool_desc desc, shoal_pool_setup setup) {
  shoal_pool* pool = NULL;
  CHECK_OK(shoal_pool_create_ex(&desc, setup, &pool, NULL));
  return pool;
}

//-------------------------------------------- shards ---------------------------------------------

static struct {
  shoal_pool* pool;
  uint8_t* reply;
  size_t size;
} shards[NUM_WORKERS];

static void serve(size_t shard, shoal_bytes request) {
  CHECK_OK(shoal_shard_measure(shards[shard].pool, request, &shards[shard].size, NULL));
  free(shards[shard].reply);
  shards[shard].reply = malloc(shards[shard].size);
  CHECK_OK(shoal_shard_serve(shards[shard].pool, request, shards[shard].reply, NULL));
}

static shoal_status begin(void* context, size_t shard, uint64_t number, shoal_bytes request,
                          const shoal_pool_request* part, shoal_error* error) {
  (void)context, (void)number, (void)part;
  size_t size = 0;
  shoal_bytes cut = {request.data, request.size - 8};
  CHECK(shoal_shard_measure(shards[shard].pool, cut, &size, error) == SHOAL_BAD_VALUE);
  serve(shard, request);
  return SHOAL_OK;
}

// The last shard is always the first to reply.
static shoal_status receive(void* context, const size_t* busy, size_t count, int64_t deadline,
                            size_t* shard, shoal_bytes* reply, shoal_error* error) {
  (void)context, (void)deadline, (void)error;
  *shard = busy[count - 1];
  *reply = (shoal_bytes){shards[*shard].reply, shards[*shard].size};
  return SHOAL_OK;
}

static void open_shard(shoal_pool_desc desc, size_t shard) {
  desc.num_envs = (int64_t)count_envs_of(shard);
  shards[shard].pool = make_pool(desc);
}

static void rebuild_shard(shoal_pool_desc desc, size_t shard) {
  size_t size = 0;
  CHECK_OK(shoal_shard_checkpoint(shards[shard].pool, NULL, &size, NULL));
  uint8_t* checkpoint = malloc(size);
  CHECK_OK(shoal_shard_checkpoint(shards[shard].pool, checkpoint, &size, NULL));
  shoal_pool_destroy(shards[shard].pool);
  open_shard(desc, shard);
  serve(shard, (shoal_bytes){checkpoint, size});
  free(checkpoint);
}

//------------------------------------------- children --------------------------------------------

static shoal_process children[NUM_WORKERS];
static shoal_pool_setup parent_setup;

static void start_child(const shoal_pool_desc* desc, size_t index) {
  int ends[2];
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  children[index] = (shoal_process){fork(), ends[0]};
  if (children[index].id == 0) {
    shoal_pool_setup setup = parent_setup;
    setup.role = SHOAL_CHILD;
    close(ends[0]);
    _exit(shoal_child_serve(make_as(*desc, setup), index, NUM_WORKERS, ends[1], NULL));
  }
  close(ends[1]);
}

static int reap_child(size_t index) {
  int status = 0;
  shutdown(children[index].socket, SHUT_WR);
  CHECK(waitpid(children[index].id, &status, 0) > 0);
  close(children[index].socket);
  return status;
}

static shoal_status replace(void* desc, shoal_loss loss, shoal_process* process,
                            shoal_error* cause) {
  int status = reap_child(loss.index);
  CHECK(WIFSIGNALED(status));
  start_child(desc, loss.index);
  *process = children[loss.index];
  return shoal_fail(cause, SHOAL_OK, "it was killed");
}

// An idle child has no state but the columns, so its successor plays on the same.
static void kill_child(shoal_pool_desc desc, size_t index) {
  (void)desc;
  kill(children[index].id, SIGKILL);
  while (!shoal_has_ended(children[index].id)) sleep_ms(1);
}

//-------------------------------------------- play -----------------------------------------------

static void check_same_state(shoal_pool* pools[2]) {
  size_t size = shoal_snapshot_size(&pools[0]->batch, NUM_ENVS);
  uint8_t* saved = malloc(2 * size);
  for (size_t i = 0; i < 2; i++)
    CHECK_OK(shoal_pool_snapshot(pools[i], (shoal_array){0}, saved + i * size, NULL));
  CHECK(same_bytes(saved, saved + size, size));
  free(saved);
}

// Steps a random subset in a random order, by one call or by two.
static void step_both(shoal_pool* pools[2], results got[2], shoal_random* random) {
  int32_t ids[NUM_ENVS];
  uint8_t actions[NUM_ENVS];
  size_t count = 1 + draw_below(random, NUM_ENVS);
  size_t stride = 1 + draw_below(random, NUM_ENVS - 1);  // as NUM_ENVS is prime, none repeats
  for (size_t row = 0; row < count; row++) {
    ids[row] = (int32_t)((row * stride + count) % NUM_ENVS);
    actions[row] = (uint8_t)draw_below(random, 2);
  }
  shoal_array given = {actions, SHOAL_UINT8, count};
  shoal_array listed = {ids, SHOAL_INT32, count};
  bool is_async = draw_below(random, 2);
  for (size_t i = 0; i < 2; i++) {
    if (is_async) CHECK_OK(shoal_pool_send(pools[i], given, listed, NULL));
    CHECK_OK(is_async ? shoal_pool_recv(pools[i], count, &got[i].out, NULL)
                      : shoal_pool_step(pools[i], given, listed, &got[i].out, NULL));
  }
  for (size_t row = 0; row < count; row++) CHECK(same_row(&got[0], row, &got[1], row));
}

static void play_beside_local(shoal_pool* remote, shoal_pool_desc desc, bool narrow,
                              void (*lose_worker)(shoal_pool_desc desc, size_t index)) {
  shoal_pool* pools[] = {remote, make_pool(desc)};
  results got[2];
  for (size_t i = 0; i < 2; i++) {
    make_results(&got[i], pools[i], NUM_ENVS, narrow);
    CHECK_OK(shoal_pool_async_reset(pools[i], &(shoal_reset_desc){.seed = &(shoal_seed){1}}, NULL));
    CHECK_OK(shoal_pool_recv(pools[i], 0, &got[i].out, NULL));
  }
  for (size_t row = 0; row < NUM_ENVS; row++) CHECK(same_row(&got[0], row, &got[1], row));

  shoal_random random = shoal_random_seeded((shoal_seed){0});
  for (int step = 0; step < STEPS; step++) {
    if (step == STEPS / 2) lose_worker(desc, 1);
    step_both(pools, got, &random);
  }
  check_same_state(pools);
  for (size_t i = 0; i < 2; i++) {
    free_results(&got[i]);
    shoal_pool_destroy(pools[i]);
  }
}

static void test_shards(shoal_pool_desc desc, bool narrow) {
  shoal_pool* driver = make_as(desc, (shoal_pool_setup){SHOAL_DRIVER});
  for (size_t i = 0; i < NUM_WORKERS; i++) open_shard(desc, i);
  CHECK_OK(shoal_shards_attach(driver, NUM_WORKERS, (shoal_link){begin, receive}, NULL));
  play_beside_local(driver, desc, narrow, rebuild_shard);
  for (size_t i = 0; i < NUM_WORKERS; i++) shoal_pool_destroy(shards[i].pool);
}

static void test_children(shoal_pool_desc desc, bool narrow) {
  parent_setup = (shoal_pool_setup){SHOAL_PARENT, shoal_anonymous_file(),
                                    shoal_processes_bytes(NUM_ENVS, NUM_WORKERS)};
  shoal_pool* parent = make_as(desc, parent_setup);
  for (size_t i = 0; i < NUM_WORKERS; i++) start_child(&desc, i);
  shoal_processes_desc processes = {children, NUM_WORKERS, 0, replace, &desc};
  CHECK_OK(shoal_processes_attach(parent, &processes, NULL));
  play_beside_local(parent, desc, narrow, kill_child);
  for (size_t i = 0; i < NUM_WORKERS; i++) CHECK(reap_child(i) == 0);
  close(parent_setup.file);
}

// The children come first, as ThreadSanitizer cannot follow a fork once there are threads.
int main(void) {
  void (*const tests[])(shoal_pool_desc, bool) = {test_children, test_shards};
  for (size_t test = 0; test < 2; test++) {
    for (shoal_autoreset mode = SHOAL_NEXT_STEP; mode <= SHOAL_SAME_STEP; mode++) {
      for (size_t stack = 0; stack <= NUM_STACKS; stack++) {
        shoal_pool_desc desc =
            stack < NUM_STACKS ? wrapped_desc(stack) : (shoal_pool_desc){"CartPole-v1"};
        desc.num_envs = NUM_ENVS;
        desc.num_threads = 1;
        desc.max_episode_steps = 9;
        desc.autoreset = mode;
        tests[test](desc, (stack + mode) % 2);
      }
    }
  }
  return 0;
}
