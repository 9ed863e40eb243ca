// The rules of episodes: time limits and Gymnasium's three autoreset modes.
//
// An env only knows how to reset, step and observe. This code counts its steps, truncates it at the
// time limit, and resets it when the mode says so. Every interface runs it, on the CPU and in a
// GPU's kernels, so they all play the same episodes. It works on a span of consecutive envs at a
// time, in loops that vectorise. It is compiled once per instruction set, because for a cheap env
// the bookkeeping would otherwise cost as much as the physics.
//
// An env with a group size takes as long over one row as over a whole group of them. So the rows
// that it must step or reset are gathered into groups from several spans, past any that are left
// out.

#ifndef SHOAL_ENGINE_STEP_EPISODES_H_
#define SHOAL_ENGINE_STEP_EPISODES_H_

#include <string.h>

#include "engine/model/array_spec.h"
#include "engine/step/batch.h"

// A span: up to SHOAL_SPAN_ROWS consecutive envs. The first is row `env` of the state, and row
// `row` of the call's arrays.
typedef struct shoal_span {
  size_t env;
  size_t row;
  size_t count;
} shoal_span;

// Spans whose rows may share groups. They have up to SHOAL_SPAN_ROWS rows in all.
typedef struct shoal_spans {
  shoal_span* list;
  size_t count;
} shoal_spans;

typedef struct shoal_episodes {
  // Steps with the workspace's actions, and writes the reward, the flags and any final outputs. An
  // env with a fault keeps its state.
  void (*advance)(const shoal_batch* batch, const shoal_workspace* workspace, shoal_spans spans,
                  const shoal_timestep* out);

  // Writes the rest of a timestep, which follows from the state: outputs, elapsed steps, ids
  // and faults.
  void (*report)(const shoal_batch* batch, const shoal_workspace* workspace, shoal_span span,
                 const shoal_timestep* out);

  // In same-step mode, resets the envs whose episodes have ended. Only a restore leaves
  // any so.
  void (*reset_ended)(const shoal_batch* batch, const shoal_workspace* workspace,
                      shoal_spans spans);
} shoal_episodes;

SHOAL_DECLARE_VARIANTS(shoal_episodes, shoal_episodes);

// Casts a span's actions into the workspace, and gives a fault to each env whose action is bad.
// Returns false if there is any. In next-step mode, an env that has ended may be given anything,
// since its step is a reset.
SHOAL_DEVICE_INLINE bool shoal_store_actions(const shoal_batch* batch,
                                             const shoal_workspace* workspace, shoal_span span,
                                             shoal_array actions) {
  const shoal_array_spec* field = &batch->cast_action;
  size_t elements = batch->action_elements;
  size_t given_bytes = elements * shoal_dtype_size(actions.dtype);
  const uint8_t* from = (const uint8_t*)actions.data + span.row * given_bytes;
  uint8_t* to = workspace->actions + span.env * batch->action_bytes;
  if (batch->env->takes_doubles_) {
    memset(workspace->was_float32 + span.env, actions.dtype == SHOAL_FLOAT32, span.count);
  }
  if (SHOAL_DISPATCH(batch->casts, checked)(from, actions.dtype, span.count * elements, field,
                                            to)) {
    return true;
  }

  bool is_valid = true;
  for (size_t env = span.env; env < span.env + span.count; env++) {
    if (!SHOAL_DISPATCH(batch->casts, checked)(from, actions.dtype, elements, field, to)) {
      memset(to, 0, batch->action_bytes);  // an env that has ended may be stepped with the rest
      bool is_ignored =
          batch->spec.autoreset == SHOAL_NEXT_STEP && workspace->phase[env] == SHOAL_ENDED;
      if (!is_ignored) workspace->faults[env] = SHOAL_BAD_ACTION;
      is_valid &= is_ignored;
    }
    from += given_bytes;
    to += batch->action_bytes;
  }
  return is_valid;
}

// Seeds one env's random stream, and any generator that the env keeps itself.
SHOAL_DEVICE_INLINE void shoal_seed_env(const shoal_batch* batch, const shoal_workspace* workspace,
                                        size_t env, shoal_seed seed) {
  workspace->data.random[env] = shoal_random_seeded(seed);
  if (batch->env->seed) SHOAL_DISPATCH_ENV(batch->env, seed)(&workspace->data, env, seed);
}

// Resets with one set of options. For an env with groups, it lists those that have yet to be made.
typedef struct shoal_resets {
  const shoal_option* options;
  size_t count;
  size_t envs[SHOAL_MAX_GROUP_SIZE_];
} shoal_resets;

// Makes the resets that shoal_restart has put off.
SHOAL_DEVICE_INLINE void shoal_finish_resets(const shoal_batch* batch,
                                             const shoal_workspace* workspace,
                                             shoal_resets* resets) {
#ifndef __CUDACC__
  if (!resets->count) return;
  batch->env->reset_group_(&workspace->data, resets->envs, resets->count, resets->options);
  resets->count = 0;
#endif
}

// Clears what an env carries from one episode to the next, so that a key alone decides its reset.
SHOAL_DEVICE_INLINE void shoal_forget_episodes(const shoal_batch* batch,
                                               const shoal_workspace* workspace, size_t env) {
#ifndef __CUDACC__
  for (uint32_t left = batch->descriptor.carried_columns; left; left &= left - 1) {
    int column = __builtin_ctz(left);
    size_t bytes = batch->column_bytes[column];
    memset((uint8_t*)workspace->data.state[column] + env * bytes, 0, bytes);
  }
#endif
}

// Starts a new episode in one env, reseeding it first if the workspace has keys. The reset may be
// put off until its group is full, so call shoal_finish_resets before the state is read.
SHOAL_DEVICE_INLINE void shoal_restart(const shoal_batch* batch, const shoal_workspace* workspace,
                                       size_t env, shoal_resets* resets) {
  if (workspace->keys) {
    uint32_t words[4] = {0};
    for (size_t i = 0; i < workspace->key_words; i++) {
      words[i] = workspace->keys[env * workspace->key_words + i];
    }
    shoal_seed seed = {(uint64_t)words[1] << 32 | words[0], (uint64_t)words[3] << 32 | words[2]};
    shoal_seed_env(batch, workspace, env, seed);
    shoal_forget_episodes(batch, workspace, env);
  }
  if (batch->descriptor.reset_group_size) {
    resets->envs[resets->count++] = env;
    if (resets->count == batch->descriptor.reset_group_size)
      shoal_finish_resets(batch, workspace, resets);
  } else {
    SHOAL_DISPATCH_ENV(batch->env, reset)(&workspace->data, env, resets->options);
  }
  workspace->elapsed[env] = 0;
  workspace->phase[env] = SHOAL_RUNNING;
}

// Returns whether an env's episode is within its time limit, so that its game may be resumed.
SHOAL_DEVICE_INLINE bool shoal_has_time_left(const shoal_workspace* workspace, size_t env) {
  return (uint32_t)workspace->elapsed[env] < (uint32_t)shoal_time_limit_(&workspace->data, env);
}

// Starts the next episode of an env that has ended: by its `resume` if that accepts, and otherwise
// by a reset.
SHOAL_DEVICE_INLINE void shoal_restart_or_resume(const shoal_batch* batch,
                                                 const shoal_workspace* workspace, size_t env,
                                                 shoal_resets* resets) {
  if (batch->env->resume && shoal_has_time_left(workspace, env) &&
      SHOAL_DISPATCH_ENV(batch->env, resume)(&workspace->data, env)) {
    workspace->phase[env] = SHOAL_RUNNING;
  } else {
    shoal_restart(batch, workspace, env, resets);
  }
}

// Returns the generator that an env's reference calls np_random.
SHOAL_DEVICE_INLINE shoal_random* shoal_np_random(const shoal_batch* batch,
                                                  const shoal_workspace* workspace, size_t env) {
#ifndef __CUDACC__
  if (batch->env->np_random_) return batch->env->np_random_(&workspace->data, env);
#endif
  return &workspace->data.random[env];
}

// A selection: the envs that one call works on, in the order of its rows.
typedef struct shoal_selection {
  const int32_t* ids;  // NULL for every env, in order
  size_t count;
} shoal_selection;

// Returns the env in one row of a call.
SHOAL_DEVICE_INLINE size_t shoal_selected(shoal_selection envs, size_t row) {
  return envs.ids ? (size_t)envs.ids[row] : row;
}

// Returns the longest span that starts at `row` and ends by `end`, in a call on `ids`. NULL means
// every env.
SHOAL_DEVICE_INLINE shoal_span shoal_span_at(const int32_t* ids, size_t row, size_t end) {
  size_t most = end - row < SHOAL_SPAN_ROWS ? end - row : SHOAL_SPAN_ROWS;
  shoal_span span = {ids ? (size_t)ids[row] : row, row, ids ? 1 : most};
  while (span.count < most && ids[row + span.count] == ids[row + span.count - 1] + 1) span.count++;
  return span;
}

// Returns whether a fault keeps an env from its step. An env that has failed did so in that step.
SHOAL_DEVICE_INLINE bool shoal_is_skipped(uint8_t fault) {
  return fault != SHOAL_NO_FAULT && fault != SHOAL_ENV_FAILED;
}

// Copies `count` items of `bytes` between strided arrays. The common sizes are cases of their own,
// as a memcpy of a constant size is one instruction.
SHOAL_DEVICE_INLINE void shoal_copy_strided(void* to, size_t to_stride, const uint8_t* from,
                                            size_t from_stride, size_t count, size_t bytes) {
#define SHOAL_COPY_EACH(size)        \
  for (size_t i = 0; i < count; i++) \
  memcpy((uint8_t*)to + i * to_stride, from + i * from_stride, size)
  switch (bytes) {
    case 4: SHOAL_COPY_EACH(4); break;
    case 8: SHOAL_COPY_EACH(8); break;
    case 16: SHOAL_COPY_EACH(16); break;
    default: SHOAL_COPY_EACH(bytes);
  }
}

// Copies `count` rows of `elements` into a caller's array, from its row `row`. If `is_narrow`, that
// has 32 bits for any dtype of 64.
SHOAL_DEVICE_INLINE void shoal_copy_rows(const shoal_batch* batch, const void* from,
                                         shoal_dtype dtype, size_t elements, size_t count,
                                         bool is_narrow, void* array, size_t row) {
  size_t bytes = elements * shoal_dtype_size(is_narrow ? shoal_dtype_narrowed(dtype) : dtype);
  uint8_t* to = (uint8_t*)array + row * bytes;
  if (is_narrow) {
    SHOAL_DISPATCH(batch->casts, narrow)(from, dtype, count * elements, to);
  } else {
    memcpy(to, from, count * bytes);
  }
}

// Writes a span's elapsed steps, ids and faults, of which `out` may have any.
SHOAL_DEVICE_INLINE void shoal_report_counters(const shoal_workspace* workspace, shoal_span span,
                                               const shoal_timestep* out) {
  if (out->elapsed_step) {
    int32_t* restrict steps = out->elapsed_step + span.row;
    const int32_t* restrict elapsed = workspace->elapsed + span.env;
    for (size_t i = 0; i < span.count; i++) steps[i] = elapsed[i];
  }
  if (out->env_id) {
    int32_t* ids = out->env_id + span.row;
    for (int32_t i = 0; i < (int32_t)span.count; i++) ids[i] = (int32_t)span.env + i;
  }
  if (out->faults_) {
    int32_t* restrict codes = out->faults_ + span.row;
    const uint8_t* restrict faults = workspace->faults + span.env;
    for (size_t i = 0; i < span.count; i++) codes[i] = faults[i];
  }
}

#endif  // SHOAL_ENGINE_STEP_EPISODES_H_
