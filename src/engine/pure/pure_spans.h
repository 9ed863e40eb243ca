// What a pure call does to one span of envs, on a worker thread or in a thread of a GPU.

#ifndef SHOAL_ENGINE_PURE_PURE_SPANS_H_
#define SHOAL_ENGINE_PURE_PURE_SPANS_H_

#include <string.h>

#include "engine/step/wrapped.h"

// The arguments of a pure call. Every array has `rows` rows, and is aligned.
typedef struct shoal_pure_call {
  size_t rows;
  const void* old_state[SHOAL_MAX_COLUMNS];  // any bytes, and may be `state`; not for a whole reset
  void* state[SHOAL_MAX_COLUMNS];
  const uint32_t* keys;  // a seed for any reset; a step may leave them out
  size_t key_words;      // 1 to 4, the lowest first
  shoal_timestep out;

  shoal_array actions;  // for a step

  // for a reset; both are optional
  const uint8_t* mask;                // the envs to reset; the others keep their `old_state`
  const shoal_option* reset_options;  // resolved

  // for a reset or a step
  const int32_t* limits;                 // optional
  shoal_array params[SHOAL_MAX_FIELDS];  // by option; optional
  const shoal_array* arrays;             // by array param; optional, as is each of them

  // for a reset or a step, if wrappers share statistics
  size_t group_rows;      // the consecutive envs that share; 0 for all
  shoal_sharing sharing;  // the engine fills this
} shoal_pure_call;

// A workspace's room for the array params of one span.
typedef struct shoal_span_arrays {
  shoal_array_param_ given[SHOAL_MAX_ARRAY_PARAMS_];  // what the env gets
  double* room[SHOAL_MAX_ARRAY_PARAMS_];
} shoal_span_arrays;

// One call's work on a span. The workspace is bound to the span, which therefore starts at env 0.
typedef void shoal_span_fn(const shoal_batch* batch, const shoal_pure_call* call,
                           shoal_workspace* workspace, shoal_span span);

// Casts one param of a span to doubles, of which each env has `elements`, and gives a fault to each
// env with a value that is out of range.
SHOAL_DEVICE_INLINE void shoal_span_cast_param(const shoal_batch* batch, shoal_array given,
                                               size_t elements, const shoal_param_range* range,
                                               double* to, shoal_workspace* workspace,
                                               shoal_span span) {
  size_t size = elements * shoal_dtype_size(given.dtype);
  const uint8_t* from = (const uint8_t*)given.data + span.row * size;
  if (SHOAL_DISPATCH(batch->casts, in_range)(from, given.dtype, span.count * elements, range, to)) {
    return;
  }
  for (size_t env = 0; env < span.count; env++) {
    if (!SHOAL_DISPATCH(batch->casts, in_range)(from + env * size, given.dtype, elements, range,
                                                to + env * elements)) {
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

// Leaves a workspace with the params that the env was opened with.
SHOAL_DEVICE_INLINE void shoal_span_drop_params(const shoal_batch* batch,
                                                shoal_workspace* workspace) {
  workspace->data.has_params = batch->has_params;
  workspace->data.array_params_ = batch->has_arrays ? batch->arrays : NULL;
  for (size_t i = 0; i < batch->num_options; i++) workspace->data.params[i] = NULL;
}

// Puts the array params that a call has in the place of those that the env was opened with.
SHOAL_DEVICE_INLINE void shoal_span_load_arrays(const shoal_batch* batch, const shoal_array* arrays,
                                                shoal_workspace* workspace, shoal_span span) {
  shoal_span_arrays* own = workspace->arrays;
  workspace->data.has_params = true;
  workspace->data.array_params_ = own->given;
  for (size_t i = 0; i < batch->descriptor.num_array_params; i++) {
    own->given[i] = batch->arrays[i];
    if (!arrays[i].dtype) continue;
    own->given[i].values = own->room[i];
    own->given[i].stride = shoal_array_elements(&batch->descriptor.array_params[i]);
    shoal_span_cast_param(batch, arrays[i], own->given[i].stride, &batch->array_ranges[i],
                          own->room[i], workspace, span);
  }
}

// Gives a workspace the call's params and no others, and a fault to each env with a param or a time
// limit that opening the env would refuse.
SHOAL_DEVICE_INLINE void shoal_span_load_params(const shoal_batch* batch,
                                                const shoal_pure_call* call,
                                                shoal_workspace* workspace, shoal_span span) {
  shoal_span_drop_params(batch, workspace);
  if (call->arrays) shoal_span_load_arrays(batch, call->arrays, workspace, span);
  for (size_t i = 0; i < batch->num_options; i++) {
    if (!call->params[i].dtype) continue;
    workspace->data.params[i] = workspace->params[i];
    workspace->data.has_params = true;
    shoal_span_cast_param(batch, call->params[i], 1, &batch->param_ranges[i], workspace->params[i],
                          workspace, span);
  }
  for (size_t i = 0; i < batch->num_options; i++) {
    size_t at_most = batch->param_ranges[i].at_most;
    if (at_most) shoal_span_check_order(workspace, i, at_most - 1, span);
  }

  const int32_t* restrict limits = workspace->data.limits_;
  uint8_t* restrict faults = workspace->faults;
  for (size_t env = 0; limits && env < span.count; env++) {
    bool is_valid = (limits[env] > 0) | (limits[env] == SHOAL_NO_TIME_LIMIT);
    faults[env] = is_valid ? faults[env] : (uint8_t)SHOAL_BAD_PARAM;
  }
}

// Returns a call's carry from the span's first env.
SHOAL_DEVICE_INLINE shoal_carry shoal_span_carry(const shoal_batch* batch,
                                                 const shoal_pure_call* call, shoal_span span) {
  shoal_carry carry = call->sharing.carry;
  size_t obs_first = span.row * shoal_shared_elements(batch->plan, SHOAL_OF_OBS);
  if (carry.events) carry.events += span.row;
  if (carry.reward) carry.reward += span.row * batch->num_rewards;
  if (carry.samples[SHOAL_OF_RETURN])
    carry.samples[SHOAL_OF_RETURN] += span.row * batch->num_rewards;
  if (carry.samples[SHOAL_OF_OBS]) carry.samples[SHOAL_OF_OBS] += obs_first;
  if (carry.final_obs) carry.final_obs += obs_first;
  return carry;
}

// Binds a workspace to one span of a call's arrays. It keeps nothing of an earlier call.
SHOAL_DEVICE_INLINE void shoal_span_bind(const shoal_batch* batch, const shoal_pure_call* call,
                                         shoal_workspace* workspace, shoal_span span) {
  shoal_workspace_bind(batch, workspace, call->state, span.row);
  workspace->keys = call->keys ? call->keys + span.row * call->key_words : NULL;
  workspace->key_words = call->key_words;
  workspace->data.limits_ = call->limits ? call->limits + span.row : NULL;
  memset(workspace->faults, SHOAL_NO_FAULT, span.count);
  shoal_span_load_params(batch, call, workspace, span);
  if (shoal_plan_shares(batch->plan)) workspace->carry = shoal_span_carry(batch, call, span);
}

SHOAL_DEVICE_INLINE void shoal_span_observe(const shoal_batch* batch, const shoal_pure_call* call,
                                            shoal_workspace* workspace, shoal_span span) {
  shoal_report(batch, workspace, span, &call->out);
}

// Ends a span's reset or step. If statistics are shared, shoal_span_finish does most of that later.
SHOAL_DEVICE_INLINE void shoal_span_end(const shoal_batch* batch, const shoal_pure_call* call,
                                        shoal_workspace* workspace, shoal_span span) {
  if (shoal_plan_shares(batch->plan)) {
    shoal_report_counters(workspace, span, &call->out);
  } else {
    shoal_span_observe(batch, call, workspace, span);
  }
}

// Reports a span after the reduction. Each env has a copy of its group's statistics, so that every
// leaf of a state has the env axes, and each copy gets the same update.
SHOAL_DEVICE_INLINE void shoal_span_finish(const shoal_batch* batch, const shoal_pure_call* call,
                                           shoal_workspace* workspace, shoal_span span) {
  size_t group_rows = call->sharing.group_rows;
  SHOAL_UNROLL
  for (size_t which = 0; which < SHOAL_NUM_NORMALIZERS; which++) {
    size_t size = shoal_sums_size(shoal_shared_elements(batch->plan, which), group_rows);
    for (size_t env = 0; size && env < span.count; env++) {
      const double* moments = call->sharing.sums[which] + (span.row + env) / group_rows * size;
      shoal_absorb_moments(batch, workspace, which, moments, env);
    }
  }
  shoal_timestep out = call->out;
  out.faults_ = NULL;  // the workspace has lost those of the step
  shoal_report(batch, workspace, span, &out);
}

// Copies a span's old state to the new one, unless the call updates it in place.
SHOAL_DEVICE_INLINE void shoal_span_copy_state(const shoal_batch* batch,
                                               const shoal_pure_call* call, shoal_span span) {
  for (size_t i = 0; i < batch->descriptor.num_columns; i++) {
    if (call->old_state[i] == call->state[i]) continue;
    size_t bytes = batch->column_bytes[i];
    memcpy((uint8_t*)call->state[i] + span.row * bytes,
           (const uint8_t*)call->old_state[i] + span.row * bytes, span.count * bytes);
  }
}

// Zeroes some rows of a call's state, so that a reset depends on its key alone. Envs that exist
// already keep their wrappers' state, as a pool's do.
SHOAL_DEVICE_INLINE void shoal_span_clear(const shoal_batch* batch, const shoal_pure_call* call,
                                          size_t row, size_t count) {
  SHOAL_UNROLL
  for (size_t i = 0; i < batch->descriptor.num_columns; i++) {
    if (call->mask && i >= shoal_first_wrapper_column(&batch->descriptor)) break;
    size_t bytes = batch->column_bytes[i];
    memset((uint8_t*)call->state[i] + row * bytes, 0, count * bytes);
  }
}

// Resets the envs of a span that have bad params, or else those that do not. Returns whether it
// left any that the call asks for.
SHOAL_DEVICE_INLINE bool shoal_span_restart(const shoal_batch* batch, const shoal_pure_call* call,
                                            shoal_workspace* workspace, shoal_span span,
                                            bool with_bad_params) {
  shoal_resets resets = {call->reset_options ? call->reset_options : batch->default_reset_options};
  bool left_any = false;
  for (size_t env = 0; env < span.count; env++) {
    if (call->mask && !call->mask[span.row + env]) continue;
    if ((workspace->faults[env] == SHOAL_BAD_PARAM) == with_bad_params) {
      if (call->mask) shoal_span_clear(batch, call, span.row + env, 1);
      shoal_restart(batch, workspace, env, &resets);
    } else {
      left_any = true;
    }
  }
  shoal_finish_resets(batch, workspace, &resets);
  return left_any;
}

// An env with a bad param may have no earlier state to keep, so it starts without the call's
// params.
SHOAL_DEVICE_INLINE void shoal_span_reset(const shoal_batch* batch, const shoal_pure_call* call,
                                          shoal_workspace* workspace, shoal_span span) {
  if (call->mask) {
    shoal_span_copy_state(batch, call, span);
  } else {
    shoal_span_clear(batch, call, span.row, span.count);
    shoal_start_statistics(batch, workspace, span);
  }
  if (shoal_span_restart(batch, call, workspace, span, false)) {
    shoal_span_drop_params(batch, workspace);
    shoal_span_restart(batch, call, workspace, span, true);
  }
  shoal_begin(batch, workspace, span, call->mask);
  shoal_span_end(batch, call, workspace, span);
}

SHOAL_DEVICE_INLINE void shoal_span_step(const shoal_batch* batch, const shoal_pure_call* call,
                                         shoal_workspace* workspace, shoal_span span) {
  shoal_span_copy_state(batch, call, span);
  uint8_t* restrict phase = workspace->phase;
  uint8_t* faults = workspace->faults;
  for (size_t env = 0; env < span.count; env++) phase[env] = phase[env] != SHOAL_RUNNING;
  shoal_store_actions(batch, workspace, span, call->actions);
  for (size_t env = 0; batch->spec.autoreset == SHOAL_DISABLED && env < span.count; env++) {
    faults[env] = phase[env] ? SHOAL_FINISHED : faults[env];
  }
  shoal_spans spans = {&span, 1};
  shoal_advance(batch, workspace, spans, &call->out);
  shoal_span_end(batch, call, workspace, span);
}

#endif  // SHOAL_ENGINE_PURE_PURE_SPANS_H_
