// What the fuzzers and their seeded test do with one input, whose first byte picks the env.

#ifndef SHOAL_TESTS_FUZZ_TRIALS_H_
#define SHOAL_TESTS_FUZZ_TRIALS_H_

#include <unistd.h>

#include "engine/pure/pure.h"
#include "engine/results.h"
#include "envs/probe.h"

// Each is an id, or NULL for the probe, and perhaps an option.
static const struct {
  const char* id;
  shoal_option option;
} trial_kinds[] = {
    {"Acrobot-v1"},
    {"CartPole-v1"},
    {"CartPole-v0"},
    {"MountainCar-v0"},
    {"MountainCarContinuous-v0"},
    {"Pendulum-v1"},
    {NULL},
    {NULL},
    {"ALE/Tetris-v5"},
    {"Tetris-v5", {"episodic_life", 1}},
    {"Tetris-v5", {"preset", .text = "gymnasium"}},
    {"Tetris-v5", {"preset", .text = "ale"}},
    {"Blackjack-v1"},
    {"Catch-v0"},
    {"CliffWalkingSlippery-v1"},
    {"FrozenLake8x8-v1"},
    {"NChain-v0"},
    {"Taxi-v4", {"fickle_passenger", 1}},
    {"MiniGrid-Dynamic-Obstacles-6x6-v0"},
    {"MiniGrid-KeyCorridorS3R2-v0", {"agent_view_size", 5}},
    {"MiniGrid-PutNear-6x6-N2-v0"},
};

enum { NUM_KINDS = sizeof trial_kinds / sizeof *trial_kinds, TRIAL_ROWS = 3 };

// Arrays of exactly a call's size, so that AddressSanitizer sees overruns.
typedef struct subject {
  shoal_pure* pure;
  shoal_pure_call call;
  results got;
  uint8_t* snapshot;  // of a good state
  size_t snapshot_size;
} subject;

// Every frame reads the timer and a collision, paints, and runs through a pointer in RAM.
static inline void write_rom(char* path) {
  static const uint8_t code[] = {0xA9, 0x02, 0x85, 0x00, 0x85, 0x02, 0x85, 0x02, 0xA9, 0x00,
                                 0x85, 0x00, 0xA2, 0x60, 0xB5, 0x80, 0x95, 0x06, 0x45, 0x07,
                                 0x6D, 0x84, 0x02, 0x85, 0x02, 0xCA, 0xD0, 0xF2, 0xA5, 0x82,
                                 0xC9, 0x5A, 0xD0, 0xDE, 0x6C, 0x80, 0x00};
  uint8_t rom[4096] = {[0xFFD] = 0xF0};
  memcpy(rom, code, sizeof code);
  int file = mkstemp(path);
  CHECK(file >= 0 && write(file, rom, sizeof rom) == sizeof rom && close(file) == 0);
}

static inline void open_subject(subject* self, size_t kind) {
  const char* id = trial_kinds[kind].id;
  char path[] = "/tmp/shoal-rom-XXXXXX";
  write_rom(path);
  shoal_option options[3] = {trial_kinds[kind].option};
  size_t num_options = options[0].name != NULL;
  if (id && strstr(id, "Tetris")) {
    options[num_options++] = (shoal_option){"rom", .text = path};
    options[num_options++] = (shoal_option){"_any_rom", 1};
  }
  shoal_pool_desc desc = {id,
                          id ? NULL : &probe_env,
                          TRIAL_ROWS,
                          .num_threads = 1,
                          .autoreset = (shoal_autoreset)(kind % 3),
                          .options = options,
                          .num_options = num_options};
  CHECK_OK(shoal_pure_open(&desc, &self->pure, NULL));
  shoal_pool* pool = make_pool(desc);
  make_results(&self->got, pool, TRIAL_ROWS, kind % 2);
  shoal_pool_destroy(pool);
  CHECK(unlink(path) == 0);

  const shoal_batch* batch = &self->pure->batch;
  static const uint32_t keys[TRIAL_ROWS] = {1, 2, 3};
  self->call = (shoal_pure_call){TRIAL_ROWS, .keys = keys, 1, self->got.out};
  for (size_t i = 0; i < batch->num_columns; i++) {
    self->call.state[i] = malloc(TRIAL_ROWS * batch->column_bytes[i]);
  }
  CHECK_OK(shoal_pure_reset(self->pure, &self->call, NULL));
  self->snapshot_size = shoal_snapshot_size(batch, TRIAL_ROWS);
  self->snapshot = malloc(self->snapshot_size);
  shoal_snapshot_write(batch, self->call.state, (shoal_selection){NULL, TRIAL_ROWS},
                       self->snapshot);
}

// Returns the subject, in its good state.
static inline subject* subject_of(size_t kind) {
  static subject subjects[NUM_KINDS];
  subject* self = &subjects[kind % NUM_KINDS];
  if (!self->pure) open_subject(self, kind % NUM_KINDS);
  CHECK_OK(shoal_pure_restore(self->pure, (shoal_bytes){self->snapshot, self->snapshot_size},
                              &self->call, NULL));
  return self;
}

static inline void step_twice(subject* self) {
  static const int32_t zeros[TRIAL_ROWS * 2];
  shoal_pure_call call = self->call;
  memcpy(call.old_state, call.state, sizeof call.state);
  call.actions = (shoal_array){zeros, SHOAL_INT32, TRIAL_ROWS};
  CHECK_OK(shoal_pure_observe(self->pure, &call, NULL));
  for (int i = 0; i < 2; i++, call.keys = NULL) CHECK_OK(shoal_pure_step(self->pure, &call, NULL));
  for (size_t row = 0; row < TRIAL_ROWS; row++)
    CHECK((call.out.terminated[row] | call.out.truncated[row]) <= 1);
}

// The rest of the input is a snapshot. If it is refused, nothing may have changed.
static inline bool try_snapshot(const uint8_t* data, size_t size) {
  if (size < 1) return false;
  subject* self = subject_of(data[0]);
  const shoal_batch* batch = &self->pure->batch;
  shoal_selection all = {NULL, TRIAL_ROWS};
  shoal_error error;
  if (!shoal_snapshot_read(batch, (shoal_bytes){data + 1, size - 1}, self->call.state, all,
                           &error)) {
    step_twice(self);
    return true;
  }

  uint8_t* after = malloc(self->snapshot_size);
  shoal_snapshot_write(batch, self->call.state, all, after);
  CHECK(same_bytes(after, self->snapshot, self->snapshot_size) &&
        strstr(error.message, "snapshot"));
  free(after);
  return false;
}

// The rest is edits to a good state: a column, two bytes of offset, a length, and a byte to repeat.
// The longest length runs to the column's end.
static inline bool try_state(const uint8_t* data, size_t size) {
  if (size < 1) return false;
  subject* self = subject_of(data[0]);
  const shoal_batch* batch = &self->pure->batch;
  for (const uint8_t* edit = data + 1; edit + 5 <= data + size; edit += 5) {
    size_t column = edit[0] % batch->num_columns;
    size_t bytes = TRIAL_ROWS * batch->column_bytes[column];
    size_t offset = (size_t)(edit[1] << 8 | edit[2]) % bytes;
    size_t length =
        edit[3] < UINT8_MAX && edit[3] % 9U < bytes - offset ? edit[3] % 9U : bytes - offset;
    memset((uint8_t*)self->call.state[column] + offset, edit[4], length);
  }
  step_twice(self);
  return true;
}

#endif  // SHOAL_TESTS_FUZZ_TRIALS_H_
