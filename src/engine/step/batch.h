// A batch: one env's model, and the columns of many envs. It knows nothing of threads or calls.

#ifndef SHOAL_ENGINE_STEP_BATCH_H_
#define SHOAL_ENGINE_STEP_BATCH_H_

#include "engine/model/descriptor.h"
#include "engine/step/cast.h"
#include "shoal/env.h"
#include "shoal/pool.h"

#ifdef __CUDACC__
enum { SHOAL_SPAN_ROWS = 1 };  // a thread has one env
#else
enum { SHOAL_SPAN_ROWS = 512 };  // few enough that every pass over a span of cheap envs stays in L1
#endif

enum {
  SHOAL_NAME_BYTES = 128,
  SHOAL_SEED_NANOS = 30,  // roughly, to decide when threads pay
};

typedef enum shoal_phase { SHOAL_RUNNING, SHOAL_ENDED, SHOAL_UNSTARTED } shoal_phase;

// What went wrong for an env, where a call may not fail. Users see these numbers in info["error"].
typedef enum shoal_fault {
  SHOAL_NO_FAULT,
  SHOAL_BAD_ACTION,
  SHOAL_FINISHED,  // and autoreset is disabled
  SHOAL_BAD_PARAM,
  SHOAL_REFUSED,     // the whole call was
  SHOAL_ENV_FAILED,  // by its own account, and so its episode ends
} shoal_fault;

// What one thread needs to work on a batch. Its columns all have a row per env.
typedef struct shoal_workspace {
  shoal_data data;  // the env's view, with this thread's scratch
  int32_t* elapsed;
  uint8_t* phase;
  uint8_t* actions;       // the next ones, checked and cast
  uint8_t* faults;        // of those
  const int32_t* limits;  // optional: each env's own time limit
  const uint32_t* keys;   // optional: a seed of `key_words` for each env's next reset
  size_t key_words;
  struct shoal_failures* failures;    // optional
  double (*params)[SHOAL_SPAN_ROWS];  // by option: room for those of a pure call
  void* staging[SHOAL_MAX_OUTPUTS];   // `staging_rows` of each output, on their way to be narrowed
} shoal_workspace;

typedef struct shoal_batch {
  // constant
  bool is_pure;  // set before opening
  shoal_pool_spec spec;
  char name[SHOAL_NAME_BYTES];  // the id, and any preset that is not its own
  const shoal_env* env;
  const shoal_casts* casts;
  const struct shoal_episodes* episodes;
  shoal_option options[SHOAL_MAX_FIELDS];
  shoal_option default_reset_options[SHOAL_MAX_FIELDS];
  size_t num_options;
  void* model;
  bool has_params;
  shoal_descriptor descriptor;
  double report_nanos;
  size_t action_elements;  // these sizes are per env
  size_t action_bytes;
  size_t column_bytes[SHOAL_MAX_COLUMNS];
  size_t output_bytes[SHOAL_MAX_OUTPUTS];
  size_t all_output_bytes;
  size_t staging_rows;  // 0 if no output is 64-bit

  // a pure env has none of these, as its callers own the state
  void* state[SHOAL_MAX_COLUMNS];
  double* params[SHOAL_MAX_FIELDS];  // for the options that were given as lists
  uint8_t* phase;                    // among `state`
  shoal_workspace* workspaces;
  struct shoal_failures* failures;  // set before placing
} shoal_batch;

struct shoal_arena;

// Checks `desc`, and fills the constant part of an otherwise zeroed batch.
shoal_status shoal_batch_open(shoal_batch* batch, const shoal_pool_desc* desc, shoal_error* error);

// Takes the batch's columns and workspaces from an arena. The lists in `desc` must still be there.
void shoal_batch_place(shoal_batch* batch, struct shoal_arena* arena);

// Frees the model and the scratch, however far the steps above got.
void shoal_batch_close(shoal_batch* batch);

// Takes num_threads + 1 workspaces, with no columns yet.
shoal_workspace* shoal_workspaces_place(const shoal_batch* batch, struct shoal_arena* arena);

// Opens and closes their scratch. Closing must follow however far opening got.
shoal_status shoal_workspaces_open(const shoal_batch* batch, shoal_workspace* workspaces,
                                   shoal_error* error);
void shoal_workspaces_close(const shoal_batch* batch, shoal_workspace* workspaces);

// Points a workspace at some state, so that row `first` is its env 0.
SHOAL_DEVICE_INLINE void shoal_workspace_bind(const shoal_batch* batch, shoal_workspace* workspace,
                                              void* const* state, size_t first) {
  size_t own = batch->descriptor.num_env_columns;
  for (size_t i = 0; i < own; i++) {
    workspace->data.state[i] = (uint8_t*)state[i] + first * batch->column_bytes[i];
  }
  workspace->data.random = (shoal_random*)state[own + SHOAL_RANDOM] + first;
  workspace->elapsed = (int32_t*)state[own + SHOAL_ELAPSED] + first;
  workspace->phase = (uint8_t*)state[own + SHOAL_PHASE] + first;
}

#endif  // SHOAL_ENGINE_STEP_BATCH_H_
