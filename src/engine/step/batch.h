// A batch: an open env, and the state of many copies of it. Pools and pure envs are both built on
// one.
//
// Opening a batch finds the env, resolves its options, builds its model and fills its descriptor.
// All of that is then constant, so any number of threads may read it. The state is a set of
// columns, each an array with a row per env. A pool's batch owns its columns, and a pure env's
// callers bring their own. A thread works on the columns through a workspace, which holds its
// private scratch memory. The batch knows nothing of locks or of calls.

#ifndef SHOAL_ENGINE_STEP_BATCH_H_
#define SHOAL_ENGINE_STEP_BATCH_H_

#include "engine/model/descriptor.h"
#include "engine/step/cast.h"
#include "engine/wrappers/plan.h"
#include "shoal/env.h"
#include "shoal/pool.h"

#ifdef __CUDACC__
enum { SHOAL_SPAN_ROWS = 1 };  // each thread of a kernel has one env
#else
enum { SHOAL_SPAN_ROWS = 512 };  // envs at a time; so many cheap ones stay in the L1 cache
#endif

enum {
  SHOAL_NAME_BYTES = 128,
  SHOAL_SEED_NANOS = 30,  // the rough cost of seeding one env, for choosing a thread count

  // The most work that a thread of a pool takes at a time from an env with groups. The more rows it
  // has, the fuller their groups, but it looks for Ctrl-C only in between.
  SHOAL_GROUPING_NANOS = 2000000,
};

// Where an env is in its episode. The state column "_phase" holds it, so snapshots keep these
// numbers.
typedef enum shoal_phase { SHOAL_RUNNING, SHOAL_ENDED, SHOAL_UNSTARTED } shoal_phase;

// A fault: what went wrong for one env, in a call that may not fail as a whole. Users see these
// numbers in info["error"].
typedef enum shoal_fault {
  SHOAL_NO_FAULT,
  SHOAL_BAD_ACTION,
  SHOAL_FINISHED,  // its episode has ended, and autoreset is disabled
  SHOAL_BAD_PARAM,
  SHOAL_REFUSED,     // the whole call was refused
  SHOAL_ENV_FAILED,  // the env called shoal_env_fail, which ends its episode
  SHOAL_BAD_FIELD,   // it cannot take a value that was to be set
} shoal_fault;

// Where the value of a field of named state is kept. See fields.h.
typedef enum shoal_field_home {
  SHOAL_IN_ENV,     // among the layout's `fields`
  SHOAL_IN_STREAM,  // it is the reference's np_random
  SHOAL_IN_COLUMN,  // it is a wrapper's state column
  SHOAL_IN_PARAM,   // this and those below are params, which only a pool keeps
  SHOAL_IN_ARRAY_PARAM,
  SHOAL_IN_LIMIT,
} shoal_field_home;

typedef struct shoal_named_field {
  shoal_array_spec spec;
  shoal_field_home home;
  size_t index;  // among those of its home
} shoal_named_field;

// A carry: what a call's changes leave for its report, if wrappers share statistics. See wrapped.h.
// Each array has a row per env.
typedef struct shoal_carry {
  uint8_t* events;
  double* reward;
  double* samples[SHOAL_NUM_NORMALIZERS];  // the observation, and the discounted return
  double* final_obs;
} shoal_carry;

// A workspace: one thread's view of a batch's columns, and its scratch memory.
typedef struct shoal_workspace {
  shoal_data data;  // what the env's functions get; first, so that `fail_` can find the rest
  int32_t* elapsed;
  uint8_t* phase;
  uint8_t* actions;      // for the next step, already checked and cast
  uint8_t* was_float32;  // for each env's action, if the env `takes_doubles_`
  uint8_t* faults;       // a shoal_fault for each env
  double* rewards;       // of SHOAL_SPAN_ROWS envs, before they reach the caller's array
  const uint32_t* keys;  // optional: a seed of `key_words` for each env's next reset
  size_t key_words;
  struct shoal_failures* failures;    // optional
  double (*params)[SHOAL_SPAN_ROWS];  // by option: one span's params, in a pure call
  struct shoal_span_arrays* arrays;   // likewise its array params, once a call has had any
  void* staging[SHOAL_MAX_OUTPUTS];   // `staging_rows` of each output, before narrowing to 32 bits

  // with wrappers
  void* wrapper_state[SHOAL_MAX_WRAPPER_COLUMNS];
  uint8_t* slot_room;  // the plan says how large these two are
  uint8_t* span_room;
  shoal_carry carry;
} shoal_workspace;

typedef struct shoal_batch {
  // constant
  bool is_pure;  // set before opening
  shoal_pool_spec spec;
  char name[SHOAL_NAME_BYTES];  // the id, and any preset that is not its own
  bool has_preset;              // `env` is such a preset's
  const shoal_env* env;
  const shoal_casts* casts;
  const struct shoal_episodes* episodes;
  const struct shoal_wrapped* wrapped;
  const shoal_plan* plan;  // NULL with no wrappers
  shoal_option options[SHOAL_MAX_FIELDS];
  shoal_option default_reset_options[SHOAL_MAX_FIELDS];
  size_t num_options;
  size_t num_reset_options;
  void* model;
  bool has_params;  // some param differs from its default; in a pool, setting one changes these
  shoal_param_range param_ranges[SHOAL_MAX_FIELDS];  // by option
  bool has_arrays;                                   // the caller gave some array param
  shoal_array_param_ arrays[SHOAL_MAX_ARRAY_PARAMS_];
  shoal_param_range array_ranges[SHOAL_MAX_ARRAY_PARAMS_];
  shoal_descriptor descriptor;
  shoal_timestep_table table;
  shoal_array_spec cast_action;  // the action as `step` gets it
  double report_nanos;           // the rough cost of writing one env's outputs
  double draw_nanos;             // and of drawing its frames, if it observes them
  size_t action_elements;        // these sizes are per env
  size_t action_bytes;           // of `cast_action`
  size_t num_rewards;            // one, or one for each player
  size_t column_bytes[SHOAL_MAX_COLUMNS];
  size_t column_strides[SHOAL_MAX_COLUMNS];  // the same, but 0 where a pool's envs share a row
  size_t output_bytes[SHOAL_MAX_OUTPUTS];    // of the env's own
  size_t all_output_bytes;
  size_t staging_rows;  // 0 if the rules never narrow an output
  shoal_named_field* fields;
  size_t num_fields;
  char* field_names;  // the memory of some

  // a pure env has none of these, as its callers own the state
  void* state[SHOAL_MAX_COLUMNS];
  double* params[SHOAL_MAX_FIELDS];  // for the options that were given as lists, or have been set
  int32_t* limits;                   // once a time limit has been set
  uint8_t* phase;                    // among `state`
  shoal_workspace* workspaces;
  struct shoal_failures* failures;  // set before placing
} shoal_batch;

struct shoal_arena;

// Checks `desc`, and fills the constant part of an otherwise zeroed batch.
shoal_status shoal_batch_open(shoal_batch* batch, const shoal_pool_desc* desc, shoal_error* error);

// Allocates the arrays that have a row per env from `by_env`, and the workspaces from `arena`. The
// two may be the same.
void shoal_batch_place(shoal_batch* batch, struct shoal_arena* by_env, struct shoal_arena* arena);

// Returns the constant part of what the env's functions get: its options, model and params.
shoal_data shoal_batch_data(const shoal_batch* batch);

// Gives each env its own value of a param, unless it has one, so that it can be set. No workspace
// may be in use. Returns false for lack of memory.
bool shoal_batch_spread_param(shoal_batch* batch, const shoal_named_field* param);

// Frees the model and the scratch, however far the steps above got.
void shoal_batch_close(shoal_batch* batch);

// Frees what describes the batch, which callers may read even after it is closed.
void shoal_batch_destroy(shoal_batch* batch);

// Allocates workspaces that are not yet bound to columns: one for the caller, and one for each of
// num_threads workers.
shoal_workspace* shoal_workspaces_place(const shoal_batch* batch, struct shoal_arena* arena);

// Gives a pool's workspaces the params that its batch has now.
void shoal_workspaces_load_params(const shoal_batch* batch);

// Open and close the env's scratch in each workspace. Close them even if opening fails.
shoal_status shoal_workspaces_open(const shoal_batch* batch, shoal_workspace* workspaces,
                                   shoal_error* error);
void shoal_workspaces_close(const shoal_batch* batch, shoal_workspace* workspaces);

// Binds a workspace to the columns in `state`, so that row `first` is its env 0.
SHOAL_DEVICE_INLINE void shoal_workspace_bind(const shoal_batch* batch, shoal_workspace* workspace,
                                              void* const* state, size_t first) {
  size_t own = batch->descriptor.num_env_columns;
  for (size_t i = 0; i < own; i++) {
    workspace->data.state[i] = (uint8_t*)state[i] + first * batch->column_bytes[i];
  }
  workspace->data.random = (shoal_random*)state[own + SHOAL_RANDOM] + first;
  workspace->elapsed = (int32_t*)state[own + SHOAL_ELAPSED] + first;
  workspace->phase = (uint8_t*)state[own + SHOAL_PHASE] + first;
  SHOAL_UNROLL
  for (size_t i = own + SHOAL_OWN_COLUMNS; i < batch->descriptor.num_columns; i++) {
    workspace->wrapper_state[i - own - SHOAL_OWN_COLUMNS] =
        (uint8_t*)state[i] + first * batch->column_strides[i];
  }
}

#endif  // SHOAL_ENGINE_STEP_BATCH_H_
