#include "engine/step/wrapped.h"

#include "engine/step/stages.h"
#include "engine/step/sums.h"

//----------------------------------------- observations ------------------------------------------

// One run of some of the observation's stages.
typedef struct observing {
  size_t first_stage, end_stage;
  bool starts_from_env;  // its outputs are written first, and the infos among them returned
  double* carried;       // optional, by env: the array of the slot that the late stages start from
  void* const* outputs;  // optional, by the call's rows; the observation's need the last stage
  size_t row;            // the first env's row there
  bool narrow;
} observing;

SHOAL_DEVICE_INLINE bool is_returned(const shoal_plan* plan, const observing* run, size_t output) {
  if (!run->outputs) return false;
  return output < plan->num_obs ? run->end_stage == plan->observations.count : run->starts_from_env;
}

// Returns where an output's rows go in the caller's array, and whether they must be narrowed.
SHOAL_DEVICE_INLINE void* output_of(const shoal_plan* plan, const observing* run, size_t output,
                                    bool* is_narrowed) {
  shoal_plan_slot slot = plan->slots[plan->output_slots[output]];
  *is_narrowed = run->narrow && shoal_dtype_narrowed(slot.dtype) != slot.dtype;
  return (uint8_t*)run->outputs[output] + run->row * slot_bytes(slot) / (*is_narrowed ? 2 : 1);
}

// Gives each slot an array: the caller's or the carry's if it goes there, and else the workspace's.
SHOAL_DEVICE_INLINE void bind_slots(const stage_rows* rows, const observing* run, void** slots) {
  const shoal_plan* plan = rows->batch->plan;
  SHOAL_UNROLL
  for (size_t i = 0; i < plan->num_slots; i++) {
    slots[i] = rows->workspace->slot_room + plan->slots[i].offset * plan->slot_rows;
  }
  SHOAL_UNROLL
  for (size_t i = 0; i < plan->num_outputs; i++) {
    bool is_narrowed = true;
    void* array = is_returned(plan, run, i) ? output_of(plan, run, i, &is_narrowed) : NULL;
    if (!is_narrowed) slots[plan->output_slots[i]] = array;
  }
  if (shoal_shared_elements(plan, SHOAL_OF_OBS) && run->carried) {
    size_t cut = plan->observations.list[plan->observations.first_late].from;
    slots[cut] = run->carried + rows->span.env * plan->slots[cut].elements;
  }
}

// Runs the stages on as many envs as the workspace has slots for.
SHOAL_DEVICE_INLINE void observe_some(const stage_rows* rows, const observing* run) {
  const shoal_batch* batch = rows->batch;
  const shoal_plan* plan = batch->plan;
  void* slots[SHOAL_MAX_SLOTS];
  bind_slots(rows, run, slots);
  if (run->starts_from_env) {
    shoal_span span = {rows->span.env, 0, rows->span.count};
    shoal_timestep own = {slots};
    SHOAL_DISPATCH(batch->episodes, report)(batch, rows->workspace, span, &own);
  }
  SHOAL_UNROLL
  for (size_t i = 0; i < plan->observations.count; i++) {
    const shoal_stage* stage = &plan->observations.list[i];
    if (i < run->first_stage || i >= run->end_stage) continue;
    run_observation_stage(rows, stage, slots[stage->from], slots[stage->to]);
  }
  SHOAL_UNROLL
  for (size_t i = 0; i < plan->num_outputs; i++) {
    bool is_narrowed = false;
    void* array = is_returned(plan, run, i) ? output_of(plan, run, i, &is_narrowed) : NULL;
    if (!is_narrowed) continue;
    shoal_plan_slot slot = plan->slots[plan->output_slots[i]];
    SHOAL_DISPATCH(batch->casts, narrow)
    (slots[plan->output_slots[i]], slot.dtype, rows->span.count * slot.elements, array);
  }
}

SHOAL_DEVICE_INLINE void run_observations(stage_rows rows, observing run) {
  size_t most = rows.batch->plan->slot_rows;
  for (size_t left = rows.span.count; left > 0; left -= rows.span.count) {
    rows.span.count = left < most ? left : most;
    observe_some(&rows, &run);
    rows.span.env += rows.span.count;
    if (rows.events) rows.events += rows.span.count;
    run.row += rows.span.count;
  }
}

// Lets the early stages that have state see an observation.
SHOAL_DEVICE_INLINE void update_observations(stage_rows rows) {
  observing run = {0, rows.batch->plan->end_of_updates, true};
  if (run.end_stage) run_observations(rows, run);
}

// Runs the early stages without changing their state, into `outputs` and `carried`.
SHOAL_DEVICE_INLINE void view_early(const shoal_batch* batch, const shoal_workspace* workspace,
                                    shoal_span span, void* const* outputs, bool is_narrow,
                                    double* carried) {
  const shoal_plan* plan = batch->plan;
  stage_rows rows = {batch, workspace, span};
  observing run = {
      plan->first_view, plan->observations.first_late, true, carried, outputs, span.row, is_narrow};
  run_observations(rows, run);
}

//-------------------------------------- actions and rewards --------------------------------------

SHOAL_DEVICE_INLINE void run_actions(const stage_rows* rows) {
  const shoal_stages* stages = &rows->batch->plan->actions;
  SHOAL_UNROLL
  for (size_t i = 0; i < stages->count; i++) {
    const shoal_stage* stage = &stages->list[stages->count - 1 - i];
    if (!rows->substep || rows->substep % stage->period == 0) run_action_stage(rows, stage);
  }
}

SHOAL_DEVICE_INLINE void run_rewards(const stage_rows* rows, bool is_late, double* reward,
                                     const double* points) {
  const shoal_stages* stages = &rows->batch->plan->rewards;
  SHOAL_UNROLL
  for (size_t i = 0; i < stages->count; i++) {
    if ((i >= stages->first_late) == is_late)
      run_reward_stage(rows, &stages->list[i], reward, points);
  }
}

// Writes the added columns that the early or the late stages have filled, and the reward if they
// have had the last word on it. `row` is the first env's in `out`.
SHOAL_DEVICE_INLINE void write_rewards(const stage_rows* rows, bool is_late, const double* reward,
                                       const shoal_timestep* out, size_t row) {
  const shoal_batch* batch = rows->batch;
  const shoal_plan* plan = batch->plan;
  size_t count = rows->span.count;
  SHOAL_UNROLL
  for (size_t i = 0; i < plan->num_added; i++) {
    bool is_wanted = out->added_ && out->added_[i];  // a kernel's reset has the list, but no arrays
    if (!is_wanted || (i >= plan->first_late_added) != is_late) continue;
    shoal_plan_slot slot = plan->added[i];
    shoal_copy_rows(batch, room_of(rows, slot.offset, slot_bytes(slot)), slot.dtype, slot.elements,
                    count, out->narrow, out->added_[i], row);
  }
  if (is_late != (shoal_shared_elements(plan, SHOAL_OF_RETURN) > 0)) return;
  size_t each = batch->num_rewards;
  if (out->reward)
    shoal_copy_rows(batch, reward, SHOAL_FLOAT64, each, count, true, out->reward, row);
  if (out->reward64) memcpy(out->reward64 + row * each, reward, count * each * sizeof *reward);
}

// Leaves for the late stages what the early ones have made of a call.
SHOAL_DEVICE_INLINE void fill_carry(const stage_rows* rows, const double* reward) {
  const shoal_plan* plan = rows->batch->plan;
  const shoal_carry* carry = &rows->workspace->carry;
  shoal_span span = rows->span;
  if (!shoal_plan_shares(plan)) return;
  memcpy(carry->events + span.env, rows->events, span.count);
  if (shoal_shared_elements(plan, SHOAL_OF_RETURN)) {
    size_t each = rows->batch->num_rewards;
    memcpy(carry->reward + span.env * each, reward, span.count * each * sizeof *reward);
  }
  if (shoal_shared_elements(plan, SHOAL_OF_OBS)) {
    view_early(rows->batch, rows->workspace, span, NULL, false, carry->samples[SHOAL_OF_OBS]);
  }
}

//-------------------------------------------- steps ----------------------------------------------

// A step's arrays before they reach the caller's. Their rows are those of its spans, in turn.
typedef struct wrapped_step {
  const shoal_batch* batch;
  const shoal_workspace* workspace;
  double* reward;
  uint8_t* terminated;
  uint8_t* truncated;
  uint8_t* events;
} wrapped_step;

SHOAL_DEVICE_INLINE stage_rows rows_of(const wrapped_step* self, shoal_span span, size_t substep) {
  stage_rows rows = {self->batch,   self->workspace, span, substep, self->events + span.row,
                     SHOAL_STEPPED, SHOAL_WAS_RESET};
  return rows;
}

// Notes which envs the rules will step, and which they will reset.
SHOAL_DEVICE_INLINE void foresee_events(const wrapped_step* self, shoal_span span) {
  const uint8_t* restrict faults = self->workspace->faults + span.env;
  const uint8_t* restrict phase = self->workspace->phase + span.env;
  uint8_t* restrict events = self->events + span.row;
  uint8_t if_ended =
      self->batch->spec.autoreset == SHOAL_NEXT_STEP ? SHOAL_WAS_RESET : SHOAL_STEPPED;
  for (size_t i = 0; i < span.count; i++) {
    uint8_t event = phase[i] ? if_ended : (uint8_t)SHOAL_STEPPED;
    events[i] = shoal_is_skipped(faults[i]) ? (uint8_t)0 : event;
  }
}

// Notes the episodes that a substep has ended.
SHOAL_DEVICE_INLINE void note_ends(const wrapped_step* self, shoal_span span) {
  const uint8_t* restrict terminated = self->terminated + span.row;
  const uint8_t* restrict truncated = self->truncated + span.row;
  uint8_t* restrict events = self->events + span.row;
  for (size_t i = 0; i < span.count; i++) {
    events[i] |= (uint8_t)(terminated[i] * SHOAL_STEP_TERMINATED |
                           (terminated[i] | truncated[i]) * (SHOAL_STEP_ENDED | SHOAL_GAME_ENDED));
  }
}

// Asks an env that plays whole games for its points, and for which ends leave its game running.
// Returns `points`, or NULL for any other env.
SHOAL_DEVICE_INLINE const double* read_scores(const wrapped_step* self, shoal_span span,
                                              double* points) {
#ifndef __CUDACC__
  const shoal_batch* batch = self->batch;
  const shoal_workspace* workspace = self->workspace;
  for (size_t i = 0, env = span.env; batch->env->score_ && i < span.count; i++, env++) {
    shoal_score_ score = batch->env->score_(&workspace->data, env);
    bool resumes = score.will_resume && batch->spec.autoreset != SHOAL_DISABLED &&
                   shoal_has_time_left(workspace, env);
    if (resumes || workspace->phase[env] == SHOAL_RUNNING)
      self->events[span.row + i] &= ~SHOAL_GAME_ENDED;
    points[i] = score.points;
  }
  if (batch->env->score_) return points;
#endif
  return NULL;
}

SHOAL_DEVICE_INLINE void take_substep(const wrapped_step* self, shoal_spans spans, size_t substep) {
  const shoal_batch* batch = self->batch;
  for (size_t i = 0; i < spans.count; i++) {
    stage_rows rows = rows_of(self, spans.list[i], substep);
    run_actions(&rows);
  }

  shoal_timestep own = {NULL, self->terminated, self->truncated, NULL, self->reward};
  SHOAL_DISPATCH(batch->episodes, advance)(batch, self->workspace, spans, &own);

  for (size_t i = 0; i < spans.count; i++) {
    stage_rows rows = rows_of(self, spans.list[i], substep);
    double points[SHOAL_SPAN_ROWS];
    note_ends(self, rows.span);
    double* reward = self->reward + rows.span.row * batch->num_rewards;
    run_rewards(&rows, false, reward, read_scores(self, rows.span, points));
    update_observations(rows);
  }
}

// Lists some spans with their rows in the step's arrays.
SHOAL_DEVICE_INLINE void list_all(shoal_spans spans, shoal_span* runs) {
  for (size_t i = 0, first = 0; i < spans.count; first += spans.list[i++].count) {
    runs[i] = spans.list[i];
    runs[i].row = first;
  }
}

// Lists likewise the runs of envs whose episodes go on, and returns their number.
SHOAL_DEVICE_INLINE size_t list_running(const wrapped_step* self, shoal_spans spans,
                                        shoal_span* runs) {
  // a kernel's compiler could not tell from the loops below that its one run stays as it is
  if (SHOAL_SPAN_ROWS == 1) return *self->events == SHOAL_STEPPED;
  size_t count = 0;
  for (size_t i = 0, first = 0; i < spans.count; first += spans.list[i++].count) {
    const uint8_t* events = self->events + first;
    size_t size = spans.list[i].count;
    for (size_t begin = 0, end = 0; begin < size; begin = ++end) {
      while (end < size && events[end] == SHOAL_STEPPED) end++;
      shoal_span run = {spans.list[i].env + begin, first + begin, end - begin};
      if (run.count) runs[count++] = run;
    }
  }
  return count;
}

SHOAL_DEVICE_INLINE void report_finals_wrapped(const shoal_batch* batch,
                                               const shoal_workspace* workspace, shoal_span span,
                                               const shoal_timestep* out) {
  view_early(batch, workspace, span, out->final_outputs, out->narrow, workspace->carry.final_obs);
  if (!out->final_elapsed_) return;
  memcpy(out->final_elapsed_ + span.row, workspace->elapsed + span.env,
         span.count * sizeof(int32_t));
}

// Makes same-step mode's resets, which the rules leave until the stages have seen the last step.
SHOAL_DEVICE_INLINE void restart_ended(const wrapped_step* self, shoal_spans runs) {
  const shoal_batch* batch = self->batch;
  shoal_resets resets = {batch->default_reset_options};
  for (size_t i = 0; i < runs.count; i++) {
    shoal_span run = runs.list[i];
    for (size_t env = run.env, row = run.row; env < run.env + run.count; env++, row++) {
      if (self->workspace->phase[env] != SHOAL_ENDED || !self->events[row]) continue;
      shoal_restart_or_resume(batch, self->workspace, env, &resets);
      self->events[row] |= SHOAL_RESTARTED;
    }
  }
  shoal_finish_resets(batch, self->workspace, &resets);

  for (size_t i = 0; (batch->plan->actions.count || batch->plan->end_of_updates) && i < runs.count;
       i++) {
    shoal_span run = runs.list[i];
    for (shoal_span one = {run.env, run.row, 1}; one.row < run.row + run.count;
         one.env++, one.row++) {
      if (!(self->events[one.row] & SHOAL_RESTARTED)) continue;
      stage_rows rows = {batch, self->workspace, one, 0, self->events + one.row,
                         0,     SHOAL_RESTARTED};
      run_actions(&rows);
      update_observations(rows);
    }
  }
}

SHOAL_DEVICE_INLINE void advance_wrapped(const shoal_batch* batch, const shoal_workspace* workspace,
                                         shoal_spans spans, const shoal_timestep* out) {
  uint8_t terminated[SHOAL_SPAN_ROWS];
  uint8_t truncated[SHOAL_SPAN_ROWS];
  uint8_t events[SHOAL_SPAN_ROWS];
  wrapped_step self = {batch, workspace, workspace->rewards, terminated, truncated, events};
  shoal_span list[SHOAL_SPAN_ROWS];
  list_all(spans, list);
  shoal_spans runs = {list, spans.count};
  for (size_t i = 0; i < runs.count; i++) foresee_events(&self, list[i]);

  // an env drops out of the substeps when its episode ends
  for (size_t substep = 0; runs.count; substep++) {
    take_substep(&self, runs, substep);
    runs.count = substep + 1 < batch->plan->substeps ? list_running(&self, spans, list) : 0;
  }

  list_all(spans, list);
  runs.count = spans.count;
  if (batch->spec.autoreset == SHOAL_SAME_STEP) {
    for (size_t i = 0; i < spans.count; i++)
      report_finals_wrapped(batch, workspace, spans.list[i], out);
    restart_ended(&self, runs);
  }

  for (size_t i = 0; i < spans.count; i++) {
    stage_rows rows = rows_of(&self, list[i], 0);
    size_t row = spans.list[i].row;
    memcpy(out->terminated + row, terminated + list[i].row, list[i].count);
    memcpy(out->truncated + row, truncated + list[i].row, list[i].count);
    const double* reward = self.reward + list[i].row * batch->num_rewards;
    write_rewards(&rows, false, reward, out, row);
    fill_carry(&rows, reward);
  }
}

//------------------------------------------- resets ----------------------------------------------

// Runs the early stages on envs of which some have just been reset, and none has stepped.
SHOAL_DEVICE_INLINE void begin_episodes(const shoal_batch* batch, const shoal_workspace* workspace,
                                        shoal_span span, const uint8_t* events) {
  double* reward = workspace->rewards;
  memset(reward, 0, span.count * batch->num_rewards * sizeof *reward);
  span.row = 0;
  stage_rows rows = {batch, workspace, span, 0, events, 0, SHOAL_WAS_RESET};
  run_actions(&rows);
  run_rewards(&rows, false, reward, NULL);
  update_observations(rows);
  fill_carry(&rows, reward);
}

SHOAL_DEVICE_INLINE void begin_wrapped(const shoal_batch* batch, const shoal_workspace* workspace,
                                       shoal_span span, const uint8_t* mask) {
  uint8_t events[SHOAL_SPAN_ROWS] = {0};
  for (size_t i = 0; i < span.count; i++) {
    events[i] = !mask || mask[span.row + i] ? SHOAL_WAS_RESET | SHOAL_ON_REQUEST : 0;
  }
  begin_episodes(batch, workspace, span, events);
}

SHOAL_DEVICE_INLINE void reset_ended_wrapped(const shoal_batch* batch,
                                             const shoal_workspace* workspace, shoal_spans spans) {
  bool resets = batch->spec.autoreset == SHOAL_SAME_STEP;
  for (shoal_span* span = spans.list; span < spans.list + spans.count; span++) {
    uint8_t events[SHOAL_SPAN_ROWS] = {0};
    for (size_t i = 0; i < span->count; i++) {
#ifndef __CUDACC__
      shoal_redraw(batch, workspace, span->env + i);
#endif
      events[i] = resets && workspace->phase[span->env + i] == SHOAL_ENDED ? SHOAL_WAS_RESET : 0;
    }
    shoal_spans one = {span, 1};
    SHOAL_DISPATCH(batch->episodes, reset_ended)(batch, workspace, one);
    begin_episodes(batch, workspace, *span, events);
  }
}

//------------------------------------------ reporting --------------------------------------------

// Runs the late stages of the observation. In same-step mode they see the final one first.
SHOAL_DEVICE_INLINE void observe_late(stage_rows rows, const shoal_timestep* out, size_t row,
                                      bool with_infos) {
  const shoal_plan* plan = rows.batch->plan;
  const shoal_carry* carry = &rows.workspace->carry;
  observing run = {plan->observations.first_late,
                   plan->observations.count,
                   false,
                   carry->final_obs,
                   out->final_outputs,
                   row,
                   out->narrow};
  if (rows.batch->spec.autoreset == SHOAL_SAME_STEP && out->final_outputs) {
    run_observations(rows, run);
    rows.steps = 0;
    rows.begins = SHOAL_RESTARTED;
  }
  run.starts_from_env = with_infos && plan->num_outputs > plan->num_obs;
  run.carried = carry->samples[SHOAL_OF_OBS];
  run.outputs = out->outputs;
  run_observations(rows, run);
}

// Runs the late stages, and `with_early` also writes the outputs that they leave alone.
SHOAL_DEVICE_INLINE void report_stages(const shoal_batch* batch, const shoal_workspace* workspace,
                                       shoal_span span, const shoal_timestep* out,
                                       bool with_early) {
  const shoal_plan* plan = batch->plan;
  const shoal_carry* carry = &workspace->carry;
  bool has_carry = shoal_plan_shares(plan) && carry->events;  // a pure env's observe has none
  const uint8_t no_events[SHOAL_SPAN_ROWS] = {0};
  stage_rows rows = {batch, workspace, {span.env, 0, span.count}, plan->substeps - 1, no_events};
  if (has_carry) {
    rows.events = carry->events + span.env;
    rows.steps = SHOAL_STEPPED;
    rows.begins = SHOAL_WAS_RESET;
  }

  if (has_carry && shoal_shared_elements(plan, SHOAL_OF_RETURN)) {
    double* reward = carry->reward + span.env * batch->num_rewards;
    run_rewards(&rows, true, reward, NULL);
    write_rewards(&rows, true, reward, out, span.row);
  }
  if (has_carry && shoal_shared_elements(plan, SHOAL_OF_OBS)) {
    observe_late(rows, out, span.row, with_early);
  } else if (with_early && out->outputs) {
    rows.steps = rows.begins = 0;
    observing run = {plan->first_view, plan->observations.count, true, NULL, out->outputs, span.row,
                     out->narrow};
    run_observations(rows, run);
  }
  if (has_carry) memset(carry->events + span.env, 0, span.count);
  shoal_report_counters(workspace, span, out);
}

SHOAL_DEVICE_INLINE void report_wrapped(const shoal_batch* batch, const shoal_workspace* workspace,
                                        shoal_span span, const shoal_timestep* out) {
  report_stages(batch, workspace, span, out, true);
}

#ifndef __CUDACC__
static void report_early(const shoal_batch* batch, const shoal_workspace* workspace,
                         shoal_span span, const shoal_timestep* out) {
  view_early(batch, workspace, span, out->outputs, out->narrow, NULL);
}

static void report_late(const shoal_batch* batch, const shoal_workspace* workspace, shoal_span span,
                        const shoal_timestep* out) {
  report_stages(batch, workspace, span, out, false);
}

static void sum_block(const shoal_samples* samples, size_t index) {
  shoal_block block = shoal_block_at(samples, index);
  bool are_all_samples = shoal_count_samples(samples, block);
  for (size_t first = 0; first < block.width; first += SHOAL_SUM_COLUMNS) {
    shoal_sum_columns(samples, block, first, are_all_samples);
  }
}

const shoal_wrapped SHOAL_VARIANT(shoal_wrapped) = {
    advance_wrapped, begin_wrapped, reset_ended_wrapped, report_finals_wrapped, report_wrapped,
    report_early,    report_late,   sum_block,           shoal_sum_element};
#endif
