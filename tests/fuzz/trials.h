// The two fuzz targets: a snapshot of arbitrary bytes, and arbitrary edits to an env's state.
// libFuzzer and the seeded test both call them. An input's first byte picks the env.

#ifndef SHOAL_TESTS_FUZZ_TRIALS_H_
#define SHOAL_TESTS_FUZZ_TRIALS_H_

#include <unistd.h>

#include "base/fnv.h"
#include "engine/pure/pure.h"
#include "engine/results.h"
#include "engine/stacks.h"
#include "envs/cases.h"
#include "envs/probe.h"

enum { TRIAL_ROWS = 3, MAX_KINDS = UINT8_MAX + 1, NUM_PROBES = 2, MAX_ACTION_ELEMENTS = 256 };

// A case and its family. Both are NULL for the probe, and for a stack of wrappers.
typedef struct trial_kind {
  const family_cases* family;
  const test_case* env;
  size_t stack;  // 1 + its index, or 0
} trial_kind;

typedef struct trial_kinds {
  trial_kind at[MAX_KINDS];
  size_t count;
} trial_kinds;

// Returns what an input's first byte picks from: every family's fuzzed cases, the probe, and the
// stacks. A kind's index also decides its autoreset mode and whether its results are narrowed to 32
// bits.
static inline const trial_kinds* all_kinds(void) {
  static trial_kinds kinds;
  if (kinds.count) return &kinds;
  for (size_t i = 0; family_cases_at(i); i++) {
    const family_cases* family = family_cases_at(i);
    for (const test_case* env = family->fuzzed; env && env->id; env++) {
      CHECK(kinds.count + NUM_PROBES + (size_t)2 * NUM_STACKS < MAX_KINDS);
      kinds.at[kinds.count++] = (trial_kind){family, env};
    }
  }
  kinds.count += NUM_PROBES;
  for (size_t i = 0; i < (size_t)2 * NUM_STACKS; i++) kinds.at[kinds.count++].stack = 1 + i / 2;
  return &kinds;
}

// An open env under test. Its arrays have exactly a call's size, so AddressSanitizer sees overruns.
typedef struct subject {
  shoal_pure* pure;
  shoal_pure_call call;
  results got;
  uint8_t* snapshot;  // of a good state
  size_t snapshot_size;
} subject;

static inline void open_subject(subject* self, size_t kind) {
  trial_kind own = all_kinds()->at[kind];
  shoal_pool_desc wrapped = own.stack ? wrapped_desc(own.stack - 1) : (shoal_pool_desc){0};
  const char* id = own.env ? own.env->id : wrapped.id;
  shoal_option options[MAX_CASE_OPTIONS + 1] = {0};
  size_t num_options = 0;
  if (own.env) {
    num_options = count_case_options(own.env->options);
    memcpy(options, own.env->options, sizeof own.env->options);
  }
  char path[] = "/tmp/shoal-case-XXXXXX";
  bool has_file = own.family && own.family->file_option;
  if (has_file) {
    write_family_file(own.family, path);
    options[num_options++] = (shoal_option){own.family->file_option, .text = path};
  }
  shoal_pool_desc desc = {id,
                          id ? NULL : &probe_env,
                          TRIAL_ROWS,
                          .num_threads = 1,
                          .autoreset = (shoal_autoreset)(kind % 3),
                          .options = options,
                          .num_options = num_options,
                          .wrappers_ = wrapped.wrappers_,
                          .num_wrapper_options_ = wrapped.num_wrapper_options_};
  CHECK_OK(shoal_pure_open(&desc, &self->pure, NULL));
  shoal_pool* pool = make_pool(desc);
  make_results(&self->got, pool, TRIAL_ROWS, kind % 2);
  shoal_pool_destroy(pool);
  CHECK(!has_file || unlink(path) == 0);

  const shoal_batch* batch = &self->pure->batch;
  static const uint32_t keys[TRIAL_ROWS] = {1, 2, 3};
  self->call = (shoal_pure_call){TRIAL_ROWS, .keys = keys, 1, self->got.out};
  for (size_t i = 0; i < batch->descriptor.num_columns; i++) {
    self->call.state[i] = malloc(TRIAL_ROWS * batch->column_bytes[i]);
  }
  CHECK_OK(shoal_pure_reset(self->pure, &self->call, NULL));
  self->snapshot_size = shoal_snapshot_size(batch, TRIAL_ROWS);
  self->snapshot = malloc(self->snapshot_size);
  shoal_snapshot_write(batch, self->call.state, (shoal_selection){NULL, TRIAL_ROWS},
                       self->snapshot);
}

// Returns a kind's env, opened on first use and restored to a valid state.
static inline subject* subject_of(size_t kind) {
  static subject subjects[MAX_KINDS];
  kind %= all_kinds()->count;
  subject* self = &subjects[kind];
  if (!self->pure) open_subject(self, kind);
  CHECK_OK(shoal_pure_restore(self->pure, (shoal_bytes){self->snapshot, self->snapshot_size},
                              &self->call, NULL));
  return self;
}

// Returns the first move from `move` on that a row's latest mask allows, or `move` if there is none
// such. A game applies its rules only to a legal move.
static inline int32_t next_legal(const subject* self, size_t row, int32_t move) {
  const shoal_timestep_table* table = &self->pure->batch.table;
  for (size_t i = 0; i < table->num_outputs; i++) {
    if (strcmp(table->outputs[i].name, "legal_action_mask") != 0) continue;
    size_t moves = shoal_array_elements(&table->outputs[i]);
    const uint8_t* mask = (const uint8_t*)self->call.out.outputs[i] + row * moves;
    for (size_t at = (size_t)move; at < (size_t)move + moves; at++) {
      if (mask[at % moves]) return (int32_t)(at % moves);
    }
  }
  return move;
}

// Draws an action for each row. A continuous element is -1, 0 or 1, and most moves are legal.
static inline void draw_actions(const subject* self, shoal_random* random, int32_t* actions) {
  const shoal_array_spec* spec = &self->pure->batch.descriptor.action;
  size_t elements = shoal_array_elements(spec);
  CHECK(elements <= MAX_ACTION_ELEMENTS);
  for (size_t i = 0; i < TRIAL_ROWS * elements; i++) {
    int32_t choices = spec->each_choices ? spec->each_choices[i % elements] : spec->choices;
    actions[i] =
        choices ? (int32_t)draw_below(random, (size_t)choices) : (int32_t)draw_below(random, 3) - 1;
    if (elements == 1 && draw_below(random, 8)) actions[i] = next_legal(self, i, actions[i]);
  }
}

// Observes the state, and takes two steps with actions that the fuzzer's input decides.
static inline void step_twice(subject* self, const uint8_t* data, size_t size) {
  shoal_random random = shoal_random_seeded((shoal_seed){shoal_fnv1a(data, size)});
  int32_t actions[TRIAL_ROWS * MAX_ACTION_ELEMENTS];
  shoal_pure_call call = self->call;
  memcpy(call.old_state, call.state, sizeof call.state);
  call.actions = (shoal_array){actions, SHOAL_INT32, TRIAL_ROWS};
  CHECK_OK(shoal_pure_observe(self->pure, &call, NULL));
  for (int i = 0; i < 2; i++, call.keys = NULL) {
    draw_actions(self, &random, actions);
    CHECK_OK(shoal_pure_step(self->pure, &call, NULL));
  }
  for (size_t row = 0; row < TRIAL_ROWS; row++)
    CHECK((call.out.terminated[row] | call.out.truncated[row]) <= 1);
}

// Restores the rest of the input as a snapshot, steps, and returns whether it was accepted. A
// refused snapshot must leave the state as it was.
static inline bool try_snapshot(const uint8_t* data, size_t size) {
  if (size < 1) return false;
  subject* self = subject_of(data[0]);
  const shoal_batch* batch = &self->pure->batch;
  shoal_selection all = {NULL, TRIAL_ROWS};
  shoal_error error;
  if (!shoal_snapshot_read(batch, (shoal_bytes){data + 1, size - 1}, self->call.state, all,
                           &error)) {
    step_twice(self, data, size);
    return true;
  }

  uint8_t* after = malloc(self->snapshot_size);
  shoal_snapshot_write(batch, self->call.state, all, after);
  CHECK(same_bytes(after, self->snapshot, self->snapshot_size) &&
        strstr(error.message, "snapshot"));
  free(after);
  return false;
}

// Gets each field of named state, and sets it to what it got. An env may refuse that.
static inline void get_and_set(const subject* self) {
  const shoal_batch* batch = &self->pure->batch;
  int32_t faults[TRIAL_ROWS];
  shoal_pure_call call = self->call;
  memcpy(call.old_state, call.state, sizeof call.state);
  call.out.narrow = false;
  call.out.faults_ = faults;
  for (size_t i = 0; i < batch->descriptor.num_fields; i++) {
    const shoal_named_field* field = &batch->fields[i];
    size_t bytes = shoal_array_bytes(&field->spec);
    if (!bytes) continue;
    void* values = malloc(TRIAL_ROWS * bytes);
    CHECK_OK(shoal_pure_get(self->pure, &call, field, values, NULL));
    shoal_assignment assignment = {1, {field}, {{values, field->spec.dtype, TRIAL_ROWS}}};
    if (!field->spec.is_info) CHECK_OK(shoal_pure_set(self->pure, &call, &assignment, NULL));
    free(values);
  }
}

// Applies the rest of the input as edits to a valid state, gets and sets its fields, and steps. An
// edit is five bytes: a column, two of offset, a length, and the byte to fill with. Length 255 runs
// to the column's end.
static inline bool try_state(const uint8_t* data, size_t size) {
  if (size < 1) return false;
  subject* self = subject_of(data[0]);
  const shoal_batch* batch = &self->pure->batch;
  for (const uint8_t* edit = data + 1; edit + 5 <= data + size; edit += 5) {
    size_t column = edit[0] % batch->descriptor.num_columns;
    size_t bytes = TRIAL_ROWS * batch->column_bytes[column];
    size_t offset = (size_t)(edit[1] << 8 | edit[2]) % bytes;
    size_t length =
        edit[3] < UINT8_MAX && edit[3] % 9U < bytes - offset ? edit[3] % 9U : bytes - offset;
    memset((uint8_t*)self->call.state[column] + offset, edit[4], length);
  }
  if (size % 2) get_and_set(self);  // not always, as a set may mend the state
  step_twice(self, data, size);
  return true;
}

#endif  // SHOAL_TESTS_FUZZ_TRIALS_H_
