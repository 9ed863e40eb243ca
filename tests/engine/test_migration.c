// Snapshots outlive changes to an env's state. Three releases of one env are played here: the
// second adds optional fields, and the third changes a unit and drops a column.

#include "engine/pool/pool_internal.h"
#include "engine/results.h"
#include "envs/migration.h"

enum { ROWS = 3, MOST_BYTES = 1024 };

typedef struct dial {
  int16_t turns;
  int16_t friction;  // since the second release
} dial;

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)data, (void)row, (void)options;
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  (void)data, (void)first, (void)count, (void)io;
}

#define DIAL_ENV(...)                                                           \
  {                                                                             \
    .name = "Dial", .reset = reset, .step = step,                               \
    .layout.outputs = {{"obs", SHOAL_INT16, .member_bytes_ = sizeof(int16_t)}}, \
    .layout.action = {"action", SHOAL_INT32, .choices = 1}, __VA_ARGS__         \
  }

static const shoal_part first_parts[] = {{"turns", SHOAL_INT16, offsetof(dial, turns), 1}, {NULL}};
static const shoal_part later_parts[] = {{"turns", SHOAL_INT16, offsetof(dial, turns), 1},
                                         {"friction", SHOAL_INT16, offsetof(dial, friction), 1},
                                         {NULL}};
static const shoal_optional_field optional[] = {
    {"dial", "friction", -7}, {"gains", NULL, 0.5}, {NULL}};

static void migrate(shoal_migration* old) {
  CHECK(old->version == 0);
  float degrees = 0;
  old->read(old, (shoal_values){"degrees", NULL, SHOAL_FLOAT32, 1, &degrees});
  old->read(old, (shoal_values){"unused", NULL, SHOAL_UINT8, 2, NULL});
  double quarters = degrees / 90;
  old->write(old, (shoal_values){"quarters", NULL, SHOAL_FLOAT64, 1, &quarters});
}

static const shoal_env first =
    DIAL_ENV(.layout.state = {{"dial", SHOAL_UINT8, {sizeof(dial)}, .parts = first_parts},
                              {"degrees", SHOAL_FLOAT32},
                              {"unused", SHOAL_UINT8, {2}}});

static const shoal_env second =
    DIAL_ENV(.layout.state = {{"dial", SHOAL_UINT8, {sizeof(dial)}, .parts = later_parts},
                              {"gains", SHOAL_FLOAT32, {2}},
                              {"unused", SHOAL_UINT8, {2}},
                              {"degrees", SHOAL_FLOAT32}},
             .history_ = &(const shoal_history){optional});

static const shoal_env third =
    DIAL_ENV(.layout.state = {{"dial", SHOAL_UINT8, {sizeof(dial)}, .parts = later_parts},
                              {"gains", SHOAL_FLOAT32, {2}},
                              {"quarters", SHOAL_FLOAT64}},
             .layout.version = 1, .history_ = &(const shoal_history){optional, migrate});

typedef struct saved {
  uint8_t bytes[MOST_BYTES];
  size_t size;
} saved;

static shoal_pool* start(const shoal_env* env) {
  shoal_pool* pool = make_pool((shoal_pool_desc){.env = env, .num_envs = ROWS});
  CHECK_OK(shoal_pool_seed(pool, &(shoal_reset_desc){.seed = &(shoal_seed){5}}, NULL));
  return pool;
}

static saved save(shoal_pool* pool, shoal_array env_ids) {
  saved made = {.size = shoal_snapshot_size(&pool->batch, env_ids.dtype ? env_ids.rows : ROWS)};
  CHECK(made.size <= MOST_BYTES);
  CHECK_OK(shoal_pool_snapshot(pool, env_ids, made.bytes, NULL));
  return made;
}

static shoal_status restore(shoal_pool* pool, const saved* from, shoal_error* error) {
  shoal_timestep out = {(void*[]){(int16_t[ROWS]){0}}};
  return shoal_pool_restore(pool, (shoal_bytes){from->bytes, from->size}, (shoal_array){0}, &out,
                            error);
}

// Returns a snapshot from the first release, in which env i has i turns and 45 i degrees.
static saved save_first(shoal_array env_ids) {
  shoal_pool* pool = start(&first);
  for (int env = 0; env < ROWS; env++) {
    ((dial*)pool->batch.state[0])[env].turns = (int16_t)env;
    ((float*)pool->batch.state[1])[env] = 45.0F * (float)env;
  }
  saved made = save(pool, env_ids);
  shoal_pool_destroy(pool);
  return made;
}

static void check_dials(const shoal_pool* pool, int env, int turns) {
  const dial* dials = pool->batch.state[0];
  const float(*gains)[2] = pool->batch.state[1];
  CHECK(dials[env].turns == turns && dials[env].friction == -7);
  CHECK(gains[env][0] == 0.5F && gains[env][1] == 0.5F);
}

static void test_optional_fields_get_their_defaults_only_when_absent(void) {
  saved old = save_first((shoal_array){0});
  shoal_pool* pool = start(&second);
  CHECK_OK(restore(pool, &old, NULL));
  for (int env = 0; env < ROWS; env++) {
    check_dials(pool, env, env);
    CHECK(((float*)pool->batch.state[3])[env] == 45.0F * (float)env);
  }

  ((dial*)pool->batch.state[0])[1].friction = 9;
  saved newer = save(pool, (shoal_array){0});
  shoal_pool* latest = start(&third);
  CHECK_OK(restore(latest, &newer, NULL));
  CHECK(((dial*)latest->batch.state[0])[1].friction == 9);
  shoal_pool_destroy(latest);
  shoal_pool_destroy(pool);
}

static void test_an_older_version_is_migrated(void) {
  saved all = save_first((shoal_array){0});
  saved one = save_first((shoal_array){&(int32_t){2}, SHOAL_INT32, 1});
  shoal_pool* pool = start(&third);
  const double* quarters = pool->batch.state[2];
  CHECK_OK(restore(pool, &all, NULL));
  for (int env = 0; env < ROWS; env++) {
    check_dials(pool, env, env);
    CHECK(quarters[env] == 0.5 * env);
  }
  CHECK_OK(restore(pool, &one, NULL));
  for (int env = 0; env < ROWS; env++) {
    check_dials(pool, env, 2);
    CHECK(quarters[env] == 1);
  }
  shoal_pool_destroy(pool);
}

static void check_refused(const shoal_env* writer, const shoal_env* reader, const char* cause) {
  shoal_pool* pools[] = {start(writer), start(reader)};
  ((dial*)pools[0]->batch.state[0])->turns = 1;
  saved given = save(pools[0], (shoal_array){0});
  saved before = save(pools[1], (shoal_array){0});
  shoal_error error;
  CHECK(restore(pools[1], &given, &error) == SHOAL_BAD_VALUE && strstr(error.message, cause));
  saved after = save(pools[1], (shoal_array){0});
  CHECK(same_bytes(before.bytes, after.bytes, before.size));
  shoal_pool_destroy(pools[0]);
  shoal_pool_destroy(pools[1]);
}

static void test_no_state_is_lost_or_made_up_in_silence(void) {
  check_refused(&second, &first, "it has more state");
  check_refused(&third, &second, "a newer version");

  static shoal_env changed;
  changed = second;
  changed.history_ = NULL;
  check_refused(&first, &changed, "its 'dial.friction' is missing");
  changed = second;
  changed.layout.state[1].shape[0] = 3;  // an optional field that is there, with another size
  check_refused(&changed, &second, "its 'gains' is missing, or has another size");
  changed = first;
  changed.layout.state[1].dtype = SHOAL_INT32;  // not what `migrate` reads
  check_refused(&changed, &third, "its 'degrees' is missing");
  changed = first;
  changed.layout.state[3] = (shoal_field){"forgotten", SHOAL_UINT8};
  check_refused(&changed, &third, "it has more state");
  changed = third;
  changed.layout.state[3] = (shoal_field){"unwritten", SHOAL_UINT8};
  check_refused(&first, &changed, "its 'unwritten' is missing");
  changed = third;
  changed.history_ = second.history_;
  check_refused(&first, &changed, "an older version");
}

// Writes nothing for the env with 45 degrees.
static void migrate_some(shoal_migration* old) {
  float degrees = 0;
  old->read(old, (shoal_values){"degrees", NULL, SHOAL_FLOAT32, 1, &degrees});
  if (degrees != 45) migrate(old);
}

static void test_a_migration_must_convert_every_env(void) {
  static shoal_env partial;
  static const shoal_history history = {optional, migrate_some};
  partial = third;
  partial.history_ = &history;
  saved all = save_first((shoal_array){0});
  shoal_pool* pool = start(&partial);
  shoal_error error;
  CHECK(restore(pool, &all, &error) == SHOAL_BAD_VALUE && strstr(error.message, "'quarters'"));
  shoal_pool_destroy(pool);
}

static void test_a_default_must_fit_its_field(void) {
  static const shoal_optional_field bad[][2] = {{{"dial", "friction", 32768}},
                                                {{"dial", "friction", 0.5}},
                                                {{"unused", NULL, -1}},
                                                {{"gains", NULL, 1e39}}};
  static shoal_env changed;
  static shoal_history history;
  changed = second;
  changed.history_ = &history;
  for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
    history.optional = bad[i];
    shoal_pool* pool = NULL;
    shoal_error error;
    CHECK(shoal_pool_create(&(shoal_pool_desc){.env = &changed}, &pool, &error) == SHOAL_BAD_VALUE);
    CHECK(strstr(error.message, "cannot hold its default") != NULL);
  }
}

int main(void) {
  test_a_default_must_fit_its_field();
  test_optional_fields_get_their_defaults_only_when_absent();
  test_an_older_version_is_migrated();
  test_no_state_is_lost_or_made_up_in_silence();
  test_a_migration_must_convert_every_env();
}
