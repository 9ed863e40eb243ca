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

// Casts one param of a span to doubles, and gives a fault to each env whose value is out of range.
SHOAL_DEVICE_INLINE void shoal_span_cast_param(const shoal_batch* batch, shoal_array given,
                                               size_t option, shoal_workspace* workspace,
                                               shoal_span span) {
  const shoal_param_range* range = &batch->param_ranges[option];
  size_t size = shoal_dtype_size(given.dtype);
  const uint8_t* from = (const uint8_t*)given.data + span.row * size;
  double* to = workspace->params[option];
  if (SHOAL_DISPATCH(batch->casts, in_range)(from, given.dtype, span.count, range, to)) return;
  for (size_t env = 0; env < span.count; env++) {
    if (!SHOAL_DISPATCH(batch->casts, in_range)(from + env * size, given.dtype, 1, range,
                                                to + env)) {
      workspace->faults[env] = SHOAL_BAD_PARAM;
    }
  }
}

// Gives a fault to each env of a span whose option `lower` is above its option `upper`.
SHOAL_DEVICE_INLINE void shoal_span_check_order(shoal_workspace* workspace, size_t lower,
                                                size_t upper, shoal_span span) {
  const shoal_data* data = &workspace->data;
  const double* lows = data->params[lower];
  const double* highs = data->params[upper];
  for (size_t env = 0; (lows || highs) && env < span.count; env++) {
    double low = lows ? lows[env] : data->options[lower].number;
    double high = highs ? highs[env] : data->options[upper].number;
    if (low > high) workspace->faults[env] = SHOAL_BAD_PARAM;
  }
}

// Gives a workspace the call's params and no others, and a fault to each env with a param or a time
// limit that opening the env would refuse.
SHOAL_DEVICE_INLINE void shoal_span_load_params(const shoal_batch* batch,
                                                const shoal_pure_call* call,
                                                shoal_workspace* workspace, shoal_span span) {
  workspace->data.has_params = batch->has_params;
  for (size_t i = 0; i < batch->num_options; i++) {
    workspace->data.params[i] = call->params[i].dtype ? workspace->params[i] : NULL;
    if (!call->params[i].dtype) continue;
    workspace->data.has_params = true;
    shoal_span_cast_param(batch, call->params[i], i, workspace, span);
  }
  for (size_t i = 0; i < batch->num_options; i++) {
    size_t at_most = batch->param_ranges[i].at_most;
    if (at_most) shoal_span_check_order(workspace, i, at_most - 1, span);
  }

  const int32_t* restrict limits = workspace->limits;
  uint8_t* restrict faults = workspace->faults;
  for (size_t env = 0; limits && env < span.count; env++) {
    bool is_valid = (limits[env] > 0) | (limits[env] == SHOAL_NO_TIME_LIMIT);
    faults[env] = is_valid ? faults[env] : (uint8_t)SHOAL_BAD_PARAM;
  }
}

// Binds a workspace to one span of a call's arrays. It keeps nothing of an earlier call.
SHOAL_DEVICE_INLINE void shoal_span_bind(const shoal_batch* batch, const shoal_pure_call* call,
                                         shoal_workspace* workspace, shoal_span span) {
  shoal_workspace_bind(batch, workspace, call->state, span.row);
  workspace->keys = call->keys ? call->keys + span.row * call->key_words : NULL;
  workspace->key_words = call->key_words;
  workspace->limits = call->limits ? call->limits + span.row : NULL;
  memset(workspace->faults, SHOAL_NO_FAULT, span.count);
  shoal_span_load_params(batch, call, workspace, span);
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
  shoal_resets resets = {batch->default_reset_options};
  for (size_t env = 0; env < span.count; env++) shoal_restart(batch, workspace, env, &resets);
  shoal_finish_resets(batch, workspace, &resets);
  shoal_span_observe(batch, call, workspace, span);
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
  for (size_t env = 0; env < span.count; env++) phase[env] = phase[env] != SHOAL_RUNNING;
  shoal_store_actions(batch, workspace, span, call->actions);
  for (size_t env = 0; batch->spec.autoreset == SHOAL_DISABLED && env < span.count; env++) {
    faults[env] = phase[env] ? SHOAL_FINISHED : faults[env];
  }
  shoal_spans spans = {&span, 1};
  SHOAL_DISPATCH(batch->episodes, advance)(batch, workspace, spans, &call->out);
  shoal_span_observe(batch, call, workspace, span);
}

#endif  // SHOAL_ENGINE_PURE_PURE_SPANS_H_
