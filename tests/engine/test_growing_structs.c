// The structs that callers fill can grow: the library reads only as much as a caller was compiled
// with, and programs that pass no sizes keep working.

#include "engine/results.h"
#include "envs/probe.h"

enum { ROWS = 2 };

// Returns a heap copy of the start of a struct, so that AddressSanitizer sees any read past it.
static void* cut_short(const void* whole, size_t size) {
  void* part = malloc(size);
  CHECK(part);
  return memcpy(part, whole, size);
}

static void test_members_that_an_older_caller_lacks_have_their_defaults(void) {
  size_t desc_size = offsetof(shoal_pool_desc, max_episode_steps);
  void* desc = cut_short(&(shoal_pool_desc){"CartPole-v1", .num_envs = ROWS}, desc_size);
  shoal_pool* pool = NULL;
  CHECK_OK(shoal_pool_create_(desc_size, desc, &pool, NULL));
  CHECK(shoal_pool_describe(pool)->num_envs == ROWS);
  CHECK(shoal_pool_describe(pool)->max_episode_steps == 500);

  results got;
  make_results(&got, pool, ROWS, false);
  size_t out_size = offsetof(shoal_timestep, elapsed_step);
  size_t reset_size = offsetof(shoal_reset_desc, seeds);
  void* out = cut_short(&got.out, out_size);
  void* reset = cut_short(&(shoal_reset_desc){.seed = &(shoal_seed){1}}, reset_size);
  shoal_array actions = {(int32_t[ROWS]){0}, SHOAL_INT32, ROWS};
  CHECK_OK(shoal_pool_async_reset_(reset_size, pool, reset, NULL));
  CHECK_OK(shoal_pool_recv_(out_size, pool, 0, out, NULL));
  CHECK_OK(shoal_pool_reset_(reset_size, out_size, pool, reset, out, NULL));
  CHECK_OK(shoal_pool_step_(out_size, pool, actions, (shoal_array){0}, out, NULL));
  CHECK(got.out.reward[1] == 1 && got.out.elapsed_step[1] == 0);

  shoal_error error;
  CHECK(shoal_pool_recv_(sizeof got.out + 8, pool, 0, &got.out, &error) == SHOAL_BAD_VALUE);
  CHECK(strstr(error.message, "a newer Shoal"));
  free(desc);
  free(out);
  free(reset);
  free_results(&got);
  shoal_pool_destroy(pool);
}

// Brackets around a name call the function and not the macro, as the first release's programs do.
static void test_the_plain_names_read_every_released_member(void) {
  shoal_pool* pool = NULL;
  shoal_pool_desc desc = {.env = &probe_env, .num_envs = ROWS, .patience_ms = 1};
  CHECK_OK((shoal_pool_create)(&desc, &pool, NULL));
  results got;
  make_results(&got, pool, ROWS, true);
  shoal_reset_desc reset = {.options = &(shoal_option){"start", 100}, .num_options = 1};
  CHECK_OK((shoal_pool_reset)(pool, &reset, &got.out, NULL));
  CHECK(((float*)got.out.outputs[1])[1] >= 99);

  shoal_array actions = {(probe_action[ROWS]){{0}}, SHOAL_FLOAT64, ROWS};
  CHECK_OK((shoal_pool_step)(pool, actions, (shoal_array){0}, &got.out, NULL));
  CHECK(got.out.elapsed_step[1] == 1 && got.out.env_id[1] == 1);
  CHECK_OK((shoal_pool_async_reset)(pool, &reset, NULL));
  CHECK_OK((shoal_pool_recv)(pool, 0, &got.out, NULL));
  CHECK(got.out.elapsed_step[1] == 0 && ((float*)got.out.outputs[1])[1] >= 99);
  free_results(&got);
  shoal_pool_destroy(pool);
}

static void test_an_env_that_a_layout_cannot_describe_is_refused(void) {
  static shoal_env wide;
  wide = probe_env;
  wide.layout.more_outputs_ = (const shoal_field[]){{"more", SHOAL_INT32, .is_info = true}, {NULL}};
  shoal_pool* pool = NULL;
  shoal_error error;
  CHECK(shoal_pool_create(&(shoal_pool_desc){.env = &wide}, &pool, &error) == SHOAL_BAD_VALUE);
  CHECK(!pool && strstr(error.message, "more outputs or axes than a shoal_layout"));
}

static void test_a_caller_with_room_for_one_reward_gets_no_env_with_several(void) {
  shoal_pool_desc desc = {"pgx/tic_tac_toe"};
  shoal_pool* pool = NULL;
  shoal_error error;
  CHECK(shoal_pool_create(&desc, &pool, &error) == SHOAL_BAD_VALUE);
  CHECK(!pool && strstr(error.message, "each of 2 players"));
  desc.allows_players = true;
  CHECK_OK(shoal_pool_create(&desc, &pool, NULL));
  CHECK(shoal_pool_describe(pool)->layout.num_players == 2);
  shoal_pool_destroy(pool);
}

int main(void) {
  test_members_that_an_older_caller_lacks_have_their_defaults();
  test_the_plain_names_read_every_released_member();
  test_an_env_that_a_layout_cannot_describe_is_refused();
  test_a_caller_with_room_for_one_reward_gets_no_env_with_several();
}
