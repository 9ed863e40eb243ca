// What a pure call does to one span of envs, on a worker thread or in a thread of a GPU.

#ifndef SHOAL_ENGINE_PURE_PURE_SPANS_H_
#define SHOAL_ENGINE_PURE_PURE_SPANS_H_

#include <string.h>

#include "engine/step/episodes.h"

// The arguments of a pure call. Every array has `rows` rows, and is aligned.
typedef struct shoal_pure_call {
  size_t rows;
  const void* old_state[SHOAL_MAX_COLUMNS];  // any bytes; for a step alone, and may be `state`
  void* state[SHOAL_MAX_COLUMNS];
  const uint32_t* keys;  // a seed for any reset; a step may leave them out
  size_t key_words;      // 1 to 4, the lowest first
  shoal_timestep out;

  // for a step
  shoal_array actions;
  const int32_t* limits;                 // optional
  shoal_array params[SHOAL_MAX_FIELDS];  // by option; optional
} shoal_pure_call;

// One call's work on a span. The workspace is bound to the span, which therefore starts at env 0.
typedef void shoal_span_fn(const shoal_batch* batch, const shoal_pure_call* call,
                           shoal_workspace* workspace, shoal_span span);

// Binds a workspace to one span of a call's arrays, and clears its faults.
SHOAL_DEVICE_INLINE void shoal_span_bind(const shoal_batch* batch, const shoal_pure_call* call,
                                         shoal_workspace* workspace, shoal_span span) {
  shoal_workspace_bind(batch, workspace, call->state, span.row);
  workspace->keys = call->keys ? call->keys + span.row * call->key_words : NULL;
  workspace->key_words = call->key_words;
  workspace->limits = call->limits ? call->limits + span.row : NULL;
  memset(workspace->faults, SHOAL_NO_FAULT, span.count);
}

SHOAL_DEVICE_INLINE void shoal_span_observe(const shoal_batch* batch, const shoal_pure_call* call,
                                            shoal_workspace* workspace, shoal_span span) {
  SHOAL_DISPATCH(batch->episodes, report)(batch, workspace, span, &call->out);
}

SHOAL_DEVICE_INLINE void shoal_span_reset(const shoal_batch* batch, const shoal_pure_call* call,
                                          shoal_workspace* workspace, shoal_span span) {
  for (size_t i = 0; i < batch->descriptor.num_columns; i++) {
    size_t bytes = batch->column_bytes[i];
    memset((uint8_t*)call->state[i] + span.row * bytes, 0, span.count * bytes);
  }
  for (size_t env = 0; env < span.count; env++) {
    shoal_restart(batch, workspace, env, batch->default_reset_options);
  }
  shoal_span_observe(batch, call, workspace, span);
}

// Casts a span's params to doubles in the workspace. A NaN gives its env a fault.
SHOAL_DEVICE_INLINE void shoal_span_load_params(const shoal_batch* batch,
                                                const shoal_pure_call* call,
                                                shoal_workspace* workspace, shoal_span span) {
  static const shoal_array_spec number = {NULL, SHOAL_FLOAT64};
  workspace->data.has_params = batch->has_params;
  for (size_t i = 0; i < batch->num_options; i++) {
    double* column = call->params[i].dtype ? workspace->params[i] : NULL;
    workspace->data.params[i] = column;
    if (!column) continue;
    workspace->data.has_params = true;
    shoal_cast_rows(batch->casts, &number, call->params[i], span.row, span.count, column,
                    workspace->faults, SHOAL_BAD_PARAM);
  }
}

SHOAL_DEVICE_INLINE void shoal_span_step(const shoal_batch* batch, const shoal_pure_call* call,
                                         shoal_workspace* workspace, shoal_span span) {
  for (size_t i = 0; i < batch->descriptor.num_columns; i++) {
    if (call->old_state[i] == call->state[i]) continue;
    size_t bytes = batch->column_bytes[i];
    memcpy((uint8_t*)call->state[i] + span.row * bytes,
           (const uint8_t*)call->old_state[i] + span.row * bytes, span.count * bytes);
  }

  uint8_t* restrict phase = workspace->phase;
  uint8_t* faults = workspace->faults;
  shoal_span_load_params(batch, call, workspace, span);
  shoal_cast_rows(batch->casts, &batch->descriptor.action, call->actions, span.row, span.count,
                  workspace->actions, faults, SHOAL_BAD_ACTION);
  for (size_t env = 0; env < span.count; env++) phase[env] = phase[env] != SHOAL_RUNNING;
  for (size_t env = 0; batch->spec.autoreset == SHOAL_DISABLED && env < span.count; env++) {
    faults[env] = phase[env] ? SHOAL_FINISHED : faults[env];
  }
  SHOAL_DISPATCH(batch->episodes, advance)(batch, workspace, span, &call->out);
  shoal_span_observe(batch, call, workspace, span);
}

#endif  // SHOAL_ENGINE_PURE_PURE_SPANS_H_
