#include "engine/step/episodes.h"

#include <math.h>
#include <string.h>

// Some rows of a span, in rising order.
typedef struct row_list {
  size_t count;
  uint16_t rows[SHOAL_SPAN_ROWS];
} row_list;

#ifdef __CUDACC__
SHOAL_DEVICE_INLINE void list_ended(const uint8_t* phase, size_t count, row_list* ended) {
  ended->rows[0] = 0;
  ended->count = count && phase[0];
}
#else
// Gathers up to 64 bytes of 0 or 1 into bits, the first lowest.
SHOAL_DEVICE_INLINE uint64_t pack_flags(const uint8_t* flags, size_t count) {
  uint64_t bits = 0;
  size_t i = 0;
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
  for (; i + 8 <= count; i += 8) {
    uint64_t eight = 0;
    memcpy(&eight, flags + i, 8);
    bits |= (eight * 0x0102040810204080 >> 56) << i;  // the product has them in its top byte
  }
#endif
  for (; i < count; i++) bits |= (uint64_t)flags[i] << i;
  return bits;
}

// Lists the rows whose episodes have ended. Ends are rare and random, so a branch on them would
// mispredict. This writes eight entries at a time, and counts only the real ones.
SHOAL_DEVICE_INLINE void list_ended(const uint8_t* phase, size_t count, row_list* ended) {
  size_t found = 0;
  for (size_t first = 0; first < count; first += 64) {
    uint64_t bits = count - first >= 64 ? pack_flags(phase + first, 64)
                                        : pack_flags(phase + first, count - first);
    uint16_t* rows = ended->rows + found;
    found += (size_t)__builtin_popcountll(bits);
    do {
      for (int i = 0; i < 8; i++, bits &= bits - 1) {
        *rows++ = (uint16_t)(first + (size_t)__builtin_ctzll(bits | (uint64_t)1 << 63));
      }
    } while (bits);
  }
  ended->count = found;
}
#endif

// Returns where a run of equal flags ends, by `end`. Only sends of different dtypes mix them, so
// the first loop, which vectorises, nearly always settles it.
SHOAL_DEVICE_INLINE size_t end_of_run(const uint8_t* flags, size_t begin, size_t end) {
  uint8_t differs = 0;
  for (size_t i = begin; i < end; i++) differs |= flags[i] ^ flags[begin];
  size_t stop = differs ? begin + 1 : end;
  while (stop < end && flags[stop] == flags[begin]) stop++;
  return stop;
}

// Steps rows `begin` to `end` of a span, in runs whose actions were given in one precision.
SHOAL_DEVICE_INLINE void step_rows(const shoal_batch* batch, const shoal_workspace* workspace,
                                   shoal_span span, const shoal_transition* io, size_t begin,
                                   size_t end) {
  for (size_t stop = end; begin < end; begin = stop) {
    shoal_transition part = {workspace->actions + (span.env + begin) * batch->action_bytes,
                             io->reward + begin * batch->num_rewards,
                             io->terminated + begin,
                             io->truncated + begin,
                             batch->action_bytes,
                             false,
                             batch->descriptor.num_players};
    if (batch->env->takes_doubles_) {
      part.was_float32_ = workspace->was_float32[span.env + begin];
      stop = end_of_run(workspace->was_float32 + span.env, begin, end);
    }
    SHOAL_DISPATCH_ENV(batch->env, step)(&workspace->data, span.env + begin, stop - begin, &part);
  }
}

// Steps a span but for the `skipped` rows, which are about to be reset. If the reset would erase
// their step, they are stepped too, which keeps vector lanes full.
SHOAL_DEVICE_INLINE void step_span(const shoal_batch* batch, const shoal_workspace* workspace,
                                   shoal_span span, const shoal_transition* io,
                                   const row_list* skipped) {
  memset(io->truncated, 0, span.count);
  size_t begin = 0;
  bool is_harmless = batch->env->reset_erases_step && !workspace->data.has_params;
  for (size_t i = 0; !is_harmless && i < skipped->count; i++) {
    step_rows(batch, workspace, span, io, begin, skipped->rows[i]);
    io->terminated[skipped->rows[i]] = 0;
    begin = skipped->rows[i] + 1U;
  }
  step_rows(batch, workspace, span, io, begin, span.count);
}

// Counts the step, applies the time limit, and notes which episodes have ended.
SHOAL_DEVICE_INLINE void count_step(size_t count, int32_t limit, const int32_t* restrict limits,
                                    int32_t* restrict elapsed, uint8_t* restrict terminated,
                                    uint8_t* restrict truncated, uint8_t* restrict phase) {
  for (size_t i = 0; i < count; i++) {
    uint32_t steps = (uint32_t)elapsed[i] + 1;
    elapsed[i] = (int32_t)steps;
    terminated[i] = terminated[i] != 0;
    truncated[i] = (truncated[i] != 0) | (steps >= (uint32_t)(limits ? limits[i] : limit));
    phase[i] = terminated[i] | truncated[i];
  }
}

// Applies the env's `limit_hides_termination`, its converse, and `plays_on`, after count_step.
SHOAL_DEVICE_INLINE void amend_ends(const shoal_batch* batch, const shoal_workspace* workspace,
                                    shoal_span span, const shoal_transition* io) {
  const shoal_env* env = batch->env;
  for (size_t row = 0; row < span.count; row++) {
    if (!io->terminated[row]) continue;
    if (io->truncated[row]) {
      io->terminated[row] = !env->limit_hides_termination;
      io->truncated[row] = !env->termination_hides_limit_;
    } else if (env->plays_on &&
               SHOAL_DISPATCH_ENV(env, plays_on)(&workspace->data, span.env + row)) {
      workspace->phase[span.env + row] = SHOAL_RUNNING;
    }
  }
}

// Writes some envs' outputs, by the env's `observe` or else by copying members of its state.
SHOAL_DEVICE_INLINE void write_outputs(const shoal_batch* batch, const shoal_data* data,
                                       size_t first, size_t count, void* const* outputs) {
  if (batch->env->observe) SHOAL_DISPATCH_ENV(batch->env, observe)(data, first, count, outputs);
  for (size_t i = 0; !batch->env->observe && i < batch->descriptor.num_outputs; i++) {
    size_t stride = batch->column_bytes[0];
    size_t offset = first * stride + batch->descriptor.outputs[i].member_offset;
    size_t bytes = batch->output_bytes[i];
    shoal_copy_strided(outputs[i], bytes, (uint8_t*)data->state[0] + offset, stride, count, bytes);
  }
}

// Writes a span's outputs into `arrays`. If 64-bit ones are to be narrowed, they pass through the
// workspace's staging area.
SHOAL_DEVICE_INLINE void observe(const shoal_batch* batch, const shoal_workspace* workspace,
                                 shoal_span span, const shoal_timestep* out, void* const* arrays) {
  size_t num_outputs = batch->descriptor.num_outputs;
  if (!out->narrow || !batch->staging_rows) {
    void* outputs[SHOAL_MAX_OUTPUTS];
    for (size_t i = 0; i < num_outputs; i++) {
      outputs[i] = (uint8_t*)arrays[i] + span.row * batch->output_bytes[i];
    }
    write_outputs(batch, &workspace->data, span.env, span.count, outputs);
    return;
  }

  for (size_t done = 0; done < span.count; done += batch->staging_rows) {
    size_t rows = span.count - done < batch->staging_rows ? span.count - done : batch->staging_rows;
    write_outputs(batch, &workspace->data, span.env + done, rows, workspace->staging);
    for (size_t i = 0; i < num_outputs; i++) {
      const shoal_array_spec* field = &batch->descriptor.outputs[i];
      shoal_copy_rows(batch, workspace->staging[i], field->dtype, shoal_array_elements(field), rows,
                      true, arrays[i], span.row + done);
    }
  }
}

// Writes the outputs and the step counts that same-step mode reports from before any reset.
SHOAL_DEVICE_INLINE void observe_finals(const shoal_batch* batch, const shoal_workspace* workspace,
                                        shoal_span span, const shoal_timestep* out) {
  if (out->final_outputs && !out->has_sparse_finals_) {
    observe(batch, workspace, span, out, out->final_outputs);
  }
  for (size_t i = 0; out->has_sparse_finals_ && i < span.count; i++) {
    shoal_span one = {span.env + i, span.row + i, 1};
    if (workspace->phase[one.env]) observe(batch, workspace, one, out, out->final_outputs);
  }
  if (!out->final_elapsed_) return;
  int32_t* restrict steps = out->final_elapsed_ + span.row;
  const int32_t* restrict elapsed = workspace->elapsed + span.env;
  for (size_t i = 0; i < span.count; i++) steps[i] = elapsed[i];
}

// Returns the arrays that a span's step writes. Its rewards go to `own_reward` unless the caller
// takes them as doubles.
SHOAL_DEVICE_INLINE shoal_transition transition_of(const shoal_batch* batch, shoal_span span,
                                                   const shoal_timestep* out, double* own_reward) {
  shoal_transition io = {NULL,
                         out->reward64 ? out->reward64 + span.row * batch->num_rewards : own_reward,
                         out->terminated + span.row, out->truncated + span.row};
  return io;
}

// Applies the rules to a span in which no env has a fault. It steps the span first, unless the env
// has groups, which step_groups has stepped.
SHOAL_DEVICE_INLINE void advance_all(const shoal_batch* batch, const shoal_workspace* workspace,
                                     shoal_span span, const shoal_timestep* out, double* own_reward,
                                     shoal_resets* resets) {
  shoal_autoreset mode = batch->spec.autoreset;
  size_t rewards = batch->num_rewards;
  uint8_t* phase = workspace->phase + span.env;
  shoal_transition io = transition_of(batch, span, out, own_reward);

  // next-step mode resets the episodes that ended last time, instead of stepping them
  row_list restarts;
  restarts.count = 0;
  if (mode == SHOAL_NEXT_STEP) list_ended(phase, span.count, &restarts);
  for (size_t i = 0; i < restarts.count; i++) {
    // only resets use the random streams, so they are seldom in the cache
    __builtin_prefetch(&workspace->data.random[span.env + restarts.rows[i]], 1);
  }
  if (!batch->descriptor.group_size) step_span(batch, workspace, span, &io, &restarts);
  for (size_t i = 0; batch->env->resume && i < restarts.count; i++) {
    // cancel count_step's increment, as a resumed game keeps its count
    ((uint32_t*)workspace->elapsed)[span.env + restarts.rows[i]]--;
  }
  count_step(span.count, batch->spec.max_episode_steps,
             workspace->data.limits_ ? workspace->data.limits_ + span.env : NULL,
             workspace->elapsed + span.env, io.terminated, io.truncated, phase);
  if (batch->env->limit_hides_termination || batch->env->termination_hides_limit_ ||
      batch->env->plays_on) {
    amend_ends(batch, workspace, span, &io);
  }

  // same-step mode records the final outputs, and resets the episodes that ended just now; with
  // wrappers, their stages come first, so wrapped.c does both
  if (mode == SHOAL_SAME_STEP && !batch->plan) {
    observe_finals(batch, workspace, span, out);
    list_ended(phase, span.count, &restarts);
  }

  for (size_t i = 0; i < restarts.count; i++) {
    size_t row = restarts.rows[i];
    shoal_restart_or_resume(batch, workspace, span.env + row, resets);
    if (mode == SHOAL_NEXT_STEP) {
      io.reward[row * rewards] = 0;  // apart, or the loop would become a call of memset
      for (size_t player = 1; player < rewards; player++) io.reward[row * rewards + player] = 0;
      io.terminated[row] = 0;
      io.truncated[row] = 0;
    }
  }
  if (out->reward) {
    SHOAL_DISPATCH(batch->casts, narrow)
    (io.reward, SHOAL_FLOAT64, span.count * rewards, out->reward + span.row * rewards);
  }
}

// Writes the timestep of envs that have faults and so take no step.
SHOAL_DEVICE_INLINE void skip_faulty(const shoal_batch* batch, const shoal_workspace* workspace,
                                     shoal_span span, const shoal_timestep* out) {
  for (size_t i = 0, row = span.row; i < span.count; i++, row++) {
    float reward = workspace->faults[span.env + i] == SHOAL_FINISHED ? 0 : NAN;
    for (size_t at = row * batch->num_rewards; at < (row + 1) * batch->num_rewards; at++) {
      if (out->reward) out->reward[at] = reward;
      if (out->reward64) out->reward64[at] = reward;
    }
    out->terminated[row] = out->truncated[row] = 0;
  }
  observe_finals(batch, workspace, span, out);
}

// Steps the rows of some spans in groups, but for those that have faults or are about to be reset.
SHOAL_DEVICE_INLINE void step_groups(const shoal_batch* batch, const shoal_workspace* workspace,
                                     shoal_spans spans, const shoal_timestep* out,
                                     double* own_reward) {
#ifndef __CUDACC__
  shoal_row_step_ group[SHOAL_MAX_GROUP_SIZE_];
  size_t count = 0;
  for (const shoal_span* span = spans.list; span < spans.list + spans.count; span++) {
    shoal_transition io = transition_of(batch, *span, out, own_reward);
    own_reward += span->count * batch->num_rewards;
    for (size_t i = 0, env = span->env; i < span->count; i++, env++) {
      io.terminated[i] = io.truncated[i] = 0;
      bool is_due_for_reset = batch->spec.autoreset == SHOAL_NEXT_STEP && workspace->phase[env];
      if (is_due_for_reset || workspace->faults[env]) continue;
      group[count++] = (shoal_row_step_){env,
                                         workspace->actions + env * batch->action_bytes,
                                         batch->env->takes_doubles_ && workspace->was_float32[env],
                                         io.reward + i * batch->num_rewards,
                                         io.terminated + i,
                                         io.truncated + i};
      if (count < batch->descriptor.group_size) continue;
      batch->env->step_group_(&workspace->data, group, count);
      count = 0;
    }
  }
  if (count) batch->env->step_group_(&workspace->data, group, count);
#endif
}

// Splits a span into runs with and without faults, and handles each.
SHOAL_DEVICE_INLINE void advance_span(const shoal_batch* batch, const shoal_workspace* workspace,
                                      shoal_span span, const shoal_timestep* out,
                                      double* own_reward, shoal_resets* resets) {
  const uint8_t* faults = workspace->faults + span.env;
  uint8_t any = 0;
  for (size_t i = 0; i < span.count; i++) any |= faults[i];

  for (size_t begin = 0, end = any ? 0 : span.count; begin < span.count; begin = end) {
    while (end < span.count && shoal_is_skipped(faults[end]) == shoal_is_skipped(faults[begin]))
      end++;
    shoal_span run = {span.env + begin, span.row + begin, end - begin};
    if (shoal_is_skipped(faults[begin])) {
      skip_faulty(batch, workspace, run, out);
    } else {
      advance_all(batch, workspace, run, out, own_reward + begin * batch->num_rewards, resets);
    }
  }
}

SHOAL_DEVICE_INLINE void advance(const shoal_batch* batch, const shoal_workspace* workspace,
                                 shoal_spans spans, const shoal_timestep* out) {
  double* own_reward = workspace->rewards;
  if (batch->descriptor.group_size) step_groups(batch, workspace, spans, out, own_reward);

  shoal_resets resets = {batch->default_reset_options};
  for (size_t i = 0, done = 0; i < spans.count; done += spans.list[i++].count) {
    advance_span(batch, workspace, spans.list[i], out, own_reward + done * batch->num_rewards,
                 &resets);
  }
  shoal_finish_resets(batch, workspace, &resets);
}

SHOAL_DEVICE_INLINE void report(const shoal_batch* batch, const shoal_workspace* workspace,
                                shoal_span span, const shoal_timestep* out) {
  observe(batch, workspace, span, out, out->outputs);
  shoal_report_counters(workspace, span, out);
}

SHOAL_DEVICE_INLINE void reset_ended(const shoal_batch* batch, const shoal_workspace* workspace,
                                     shoal_spans spans) {
  if (batch->spec.autoreset != SHOAL_SAME_STEP) return;
  shoal_resets resets = {batch->default_reset_options};
  for (const shoal_span* span = spans.list; span < spans.list + spans.count; span++) {
    for (size_t env = span->env; env < span->env + span->count; env++) {
      if (workspace->phase[env] == SHOAL_ENDED)
        shoal_restart_or_resume(batch, workspace, env, &resets);
    }
  }
  shoal_finish_resets(batch, workspace, &resets);
}

#ifndef __CUDACC__
const shoal_episodes SHOAL_VARIANT(shoal_episodes) = {advance, report, reset_ended};
#endif
