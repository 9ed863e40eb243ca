#include "engine/pool/passes.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "base/system.h"
#include "engine/model/host.h"
#include "engine/pool/long_loop.h"
#include "engine/step/sharing.h"

// The rough cost of casting actions, for choosing a thread count.
#define CAST_NANOS_PER_BYTE 0.03

// The estimated cost of stepping the rows between two readings of the clock. A reset's block is
// small, as no env declares what its resets cost, and one can be a million times a step.
#define STEP_BLOCK_NANOS 32000.0
#define RESET_BLOCK_NANOS 150.0

// One pass: what to do to the envs, and whichever arguments that needs. Either function may be
// NULL.
typedef struct pool_pass {
  // steps or resets several spans together, as their rows may share groups
  void (*change)(struct pool_pass* pass, const shoal_workspace* workspace, shoal_spans spans);
  // then works on each of them
  void (*visit)(struct pool_pass* pass, const shoal_workspace* workspace, shoal_span span);
  shoal_pool* pool;
  shoal_selection envs;
  const shoal_timestep* out;
  const shoal_reset_desc* reset;
  const shoal_option* options;
  shoal_array actions;
  shoal_sequel* sequel;
  bool is_step;        // so it needs nothing of its caller's, and can be finished later
  int max_threads;     // 0 for all the pool's threads
  bool reports_later;  // after it, once its envs have shared their statistics
  atomic_bool failed;
} pool_pass;

static void visit_range(void* context, int thread_index, size_t begin, size_t end) {
  pool_pass* pass = context;
  const shoal_workspace* workspace = &pass->pool->batch.workspaces[thread_index];
  shoal_span list[SHOAL_SPAN_ROWS];
  for (size_t row = begin; row < end;) {
    size_t stop = end - row < SHOAL_SPAN_ROWS ? end : row + SHOAL_SPAN_ROWS;
    shoal_spans spans = {list, 0};
    for (; row < stop; row += list[spans.count++].count) {
      list[spans.count] = shoal_span_at(pass->envs.ids, row, stop);
    }
    if (pass->change) pass->change(pass, workspace, spans);
    for (size_t i = 0; pass->visit && i < spans.count; i++) pass->visit(pass, workspace, list[i]);
  }
}

// Returns the most threads for a pass. While the queue is stepping envs, its workers use every
// workspace but the caller's, so that is one. It also keeps the pool within num_threads.
static int count_threads(const pool_pass* pass) {
  shoal_pool* pool = pass->pool;
  if (pool->num_in_flight && !shoal_queue_is_idle(&pool->queue)) return 1;
  return pass->max_threads ? pass->max_threads : pool->batch.spec.num_threads;
}

// Runs a pass that only copies or casts, and so is short.
static void run(pool_pass* pass, double row_nanos) {
  shoal_parallel_for(pass->envs.count, 0, row_nanos, count_threads(pass), visit_range, pass);
}

static void report_span(pool_pass* pass, const shoal_workspace* workspace, shoal_span span) {
  const shoal_batch* batch = &pass->pool->batch;
  if (pass->pool->setup.role == SHOAL_DRIVER) {
    if (batch->plan) batch->wrapped->report_late(batch, workspace, span, pass->out);
    if (!batch->plan) shoal_report_counters(workspace, span, pass->out);
  } else if (pass->pool->setup.role == SHOAL_SHARD && batch->plan) {
    batch->wrapped->report_early(batch, workspace, span, pass->out);
  } else {
    shoal_report(batch, workspace, span, pass->out);
  }
}

// Adds the envs' samples to any statistics that they share, and then runs a pass that reports them.
static void share_and_report(pool_pass* pass) {
  shoal_pool* pool = pass->pool;
  const shoal_batch* batch = &pool->batch;
  for (size_t which = 0; batch->plan && pass->envs.count && which < SHOAL_NUM_NORMALIZERS;
       which++) {
    if (!shoal_shared_elements(batch->plan, which)) continue;
    if (!shoal_statistics_at(batch, batch->workspaces, which, 0).updates) continue;
    shoal_share(batch, &pool->sharing, which, 1, pass->envs, count_threads(pass));
    shoal_absorb_moments(batch, batch->workspaces, which, pool->sharing.sums[which], 0);
  }
  run(pass, batch->report_nanos);
}

void shoal_pass_report(shoal_pool* pool, shoal_selection envs, const shoal_timestep* out) {
  share_and_report(&(pool_pass){NULL, report_span, pool, envs, out});
}

//----------------------------------------- long passes -------------------------------------------

// Marks the envs that an interrupted pass may have changed as never reset.
static void abandon(const pool_pass* pass) {
  const uint8_t* mask = pass->reset ? pass->reset->mask : NULL;
  for (size_t row = 0; row < pass->envs.count; row++) {
    if (mask && !mask[row]) continue;
    pass->pool->batch.phase[shoal_selected(pass->envs, row)] = SHOAL_UNSTARTED;
  }
  pass->pool->all_started = false;
}

// Lists the envs that an interrupted step has not reached. The selection may be that very list.
static void leave_overdue(const pool_pass* pass) {
  shoal_pool* pool = pass->pool;
  pool->num_overdue = 0;
  for (size_t row = 0; row < pass->envs.count; row++) {
    if (!pool->is_postponed[row]) continue;
    pool->overdue[pool->num_overdue++] = (int32_t)shoal_selected(pass->envs, row);
  }
}

// Notes how slow a pass found resets to be. Any step may reset all its envs, so later steps must
// then come back for Ctrl-C after fewer envs than their own cost suggests.
static void note_reset_speed(const shoal_long_loop* loop) {
  shoal_pool* pool = loop->pool;
  const pool_pass* pass = loop->context;
  size_t rows = loop->fewest_rows_per_poll;
  bool has_reset_all = loop->count == pool->batch.spec.num_envs && !pass->reset->mask;
  if (!rows && !(pool->resets_per_poll && has_reset_all)) return;
  pool->resets_per_poll = (rows + (size_t)loop->num_threads - 1) / (size_t)loop->num_threads;
  shoal_queue_limit_claims(&pool->queue, pool->resets_per_poll);
}

static void conclude(const shoal_long_loop* loop, bool is_complete) {
  const pool_pass* pass = loop->context;
  if (pass->options) note_reset_speed(loop);
  if (!is_complete) {
    (pass->is_step ? leave_overdue : abandon)(pass);
    return;
  }
  if (pass->reports_later) {
    share_and_report(&(pool_pass){NULL, report_span, pass->pool, pass->envs, pass->out,
                                  .max_threads = pass->max_threads});
  }
  if (pass->sequel) pass->sequel(pass->pool, pass->envs);
}

// Runs a pass that calls the env's own code, and so may take any time.
static shoal_status run_long(pool_pass* pass, double row_nanos, double block_nanos,
                             shoal_error* error) {
  shoal_pool* pool = pass->pool;
  pass->reports_later = pass->visit == report_span && shoal_plan_shares(pool->batch.plan) &&
                        pool->setup.role != SHOAL_SHARD;
  if (pass->reports_later) pass->visit = NULL;

  size_t group_size = pool->batch.descriptor.group_size;
  bool resets_every_row = pass->options && !pass->reset->mask;
  if (group_size && !resets_every_row) block_nanos = SHOAL_GROUPING_NANOS;
  double block_rows = block_nanos / pool->batch.spec.step_nanos;
  double most_rows = (double)pool->resets_per_poll;
  if (most_rows > 0 && most_rows < block_rows) block_rows = most_rows;
  block_rows = fmax(block_rows, (double)group_size);
  shoal_long_loop loop = {pool,      pass->envs.count,    group_size,
                          row_nanos, count_threads(pass), visit_range,
                          pass,      block_rows,          conclude};
  return shoal_long_loop_run(&loop, error);
}

//------------------------------------------- resets ----------------------------------------------

bool shoal_seed_of_row(const shoal_reset_desc* desc, size_t env, size_t row, shoal_seed* seed) {
  if (desc->seed) {
    seed->low = desc->seed->low + env;
    seed->high = desc->seed->high + (seed->low < env);
    return true;
  }
  bool is_seeded = desc->seeds && (!desc->seeded || desc->seeded[row]);
  if (is_seeded) *seed = desc->seeds[row];
  return is_seeded;
}

// Seeds one env, if `desc` has a seed for it.
static void seed_env(const shoal_batch* batch, const shoal_workspace* workspace,
                     const shoal_reset_desc* desc, size_t env, size_t row) {
  shoal_seed seed;
  if (shoal_seed_of_row(desc, env, row, &seed)) shoal_seed_env(batch, workspace, env, seed);
}

static void seed_span(pool_pass* pass, const shoal_workspace* workspace, shoal_span span) {
  for (size_t i = 0; i < span.count; i++) {
    seed_env(&pass->pool->batch, workspace, pass->reset, span.env + i, span.row + i);
  }
}

shoal_status shoal_pass_seed(shoal_pool* pool, const shoal_pool_request* request,
                             shoal_error* error) {
  pool_pass pass = {
      NULL, seed_span, pool, request->envs, .reset = request->reset, .sequel = request->sequel};
  return run_long(&pass, SHOAL_SEED_NANOS, STEP_BLOCK_NANOS, error);
}

void shoal_write_reset_as_step(const shoal_batch* batch, const shoal_workspace* workspace,
                               shoal_span span, const shoal_timestep* out) {
  for (size_t i = 0; i < batch->table.num_step_columns; i++) {
    shoal_dtype dtype = SHOAL_NO_DTYPE;
    uint8_t* column = shoal_timestep_column(&batch->table, out, i, &dtype);
    size_t bytes = shoal_array_bytes(&batch->table.step_columns[i]);
    memset(column + span.row * bytes, 0, span.count * bytes);
  }
  if (out->final_outputs) shoal_report_finals(batch, workspace, span, out);
}

static void hold_reset(pool_pass* pass, const shoal_workspace* workspace, shoal_span span) {
  span.row = span.env;
  shoal_write_reset_as_step(&pass->pool->batch, workspace, span, &pass->pool->held.out);
}

static void reset_spans(pool_pass* pass, const shoal_workspace* workspace, shoal_spans spans) {
  const shoal_batch* batch = &pass->pool->batch;
  const shoal_reset_desc* desc = pass->reset;
  shoal_resets resets = {pass->options};
  for (const shoal_span* span = spans.list; span < spans.list + spans.count; span++) {
    memset(workspace->faults + span->env, SHOAL_NO_FAULT, span->count);
    for (size_t env = span->env, row = span->row; row < span->row + span->count; env++, row++) {
      if (desc->mask && !desc->mask[row]) continue;
      seed_env(batch, workspace, desc, env, row);
      bool may_resume = desc->is_automatic_ && workspace->phase[env] == SHOAL_ENDED;
      (may_resume ? shoal_restart_or_resume : shoal_restart)(batch, workspace, env, &resets);
    }
  }
  shoal_finish_resets(batch, workspace, &resets);
  for (size_t i = 0; i < spans.count; i++) shoal_begin(batch, workspace, spans.list[i], desc->mask);
}

shoal_status shoal_pass_reset(shoal_pool* pool, const shoal_pool_request* request,
                              shoal_error* error) {
  const shoal_reset_desc* desc = request->reset;
  double row_nanos =
      pool->batch.spec.step_nanos + (desc->seed || desc->seeds ? SHOAL_SEED_NANOS : 0);
  pool_pass pass = {reset_spans,
                    request->out ? report_span : hold_reset,
                    pool,
                    request->envs,
                    request->out,
                    desc,
                    request->options,
                    .sequel = request->sequel};
  return run_long(&pass, row_nanos, RESET_BLOCK_NANOS, error);
}

void shoal_pass_call(shoal_pool* pool, shoal_selection envs) {
  for (size_t row = 0; row < envs.count; row++) {
    pool->batch.env->host_->call(&pool->batch.workspaces->data, shoal_selected(envs, row));
  }
}

static void reset_ended(pool_pass* pass, const shoal_workspace* workspace, shoal_spans spans) {
  shoal_reset_ended(&pass->pool->batch, workspace, spans);
}

shoal_status shoal_pass_resume(shoal_pool* pool, const shoal_pool_request* request,
                               shoal_error* error) {
  if (pool->batch.env->host_) shoal_pass_call(pool, request->envs);  // to restore its objects
  pool_pass pass = {reset_ended, request->out ? report_span : NULL, pool, request->envs,
                    request->out};
  return run_long(&pass, pool->batch.report_nanos + pool->batch.draw_nanos, RESET_BLOCK_NANOS,
                  error);
}

//-------------------------------------------- steps ----------------------------------------------

static int tuned_threads(const shoal_pool* pool, shoal_selection envs) {
  const shoal_pool_spec* spec = &pool->batch.spec;
  return shoal_tuned_threads(&pool->tuner, envs.count, spec->step_nanos, spec->num_threads);
}

static void store_actions(pool_pass* pass, const shoal_workspace* workspace, shoal_span span) {
  memset(workspace->faults + span.env, SHOAL_NO_FAULT, span.count);
  if (!shoal_store_actions(&pass->pool->batch, workspace, span, pass->actions)) {
    atomic_store(&pass->failed, true);
  }
}

bool shoal_pass_actions(shoal_pool* pool, shoal_selection envs, shoal_array actions) {
  pool_pass pass = {NULL, store_actions,      pool,
                    envs, .actions = actions, .max_threads = tuned_threads(pool, envs)};
  size_t row_bytes = pool->batch.action_elements * shoal_dtype_size(actions.dtype);
  run(&pass, (double)(row_bytes + pool->batch.action_bytes) * CAST_NANOS_PER_BYTE);
  return !atomic_load(&pass.failed);
}

static void step_spans(pool_pass* pass, const shoal_workspace* workspace, shoal_spans spans) {
  shoal_advance(&pass->pool->batch, workspace, spans, pass->out);
}

static void tune(shoal_pool* pool, shoal_selection envs) {
  const shoal_pool_spec* spec = &pool->batch.spec;
  shoal_tune(&pool->tuner, envs.count, spec->step_nanos, spec->num_threads);
}

shoal_status shoal_pass_step(shoal_pool* pool, const shoal_pool_request* request,
                             shoal_error* error) {
  shoal_selection envs = request->envs;
  if (!request->out) {
    shoal_pass_queued(pool, 0, envs.ids, envs.count);
    return SHOAL_OK;
  }
  pool_pass pass = {step_spans,
                    report_span,
                    pool,
                    envs,
                    request->out,
                    .sequel = tune,
                    .is_step = true,
                    .max_threads = tuned_threads(pool, envs)};
  return run_long(&pass, pool->batch.spec.step_nanos, STEP_BLOCK_NANOS, error);
}

static void step_and_hold(pool_pass* pass, const shoal_workspace* workspace, shoal_spans spans) {
  const shoal_batch* batch = &pass->pool->batch;
  for (size_t i = 0; i < spans.count; i++) spans.list[i].row = spans.list[i].env;
  shoal_advance(batch, workspace, spans, &pass->pool->held.out);
}

static void report_and_drop(pool_pass* pass, const shoal_workspace* workspace, shoal_span span) {
  span.row = span.env;
  report_span(pass, workspace, span);
}

void shoal_clear_overdue(shoal_pool* pool, shoal_selection envs) {
  pool->num_overdue = 0;
  if (!shoal_plan_shares(pool->batch.plan)) return;
  envs = (shoal_selection){pool->overdue, 0};
  for (size_t env = 0; env < pool->batch.spec.num_envs; env++) {
    if (!pool->is_in_flight[env] && pool->sharing.carry.events[env])
      pool->overdue[envs.count++] = (int32_t)env;
  }
  share_and_report(&(pool_pass){NULL, report_and_drop, pool, envs, &pool->held.out});
}

shoal_status shoal_pass_overdue(shoal_pool* pool, shoal_error* error) {
  pool_pass pass = {
      step_and_hold,  NULL, pool, {pool->overdue, pool->num_overdue}, .sequel = shoal_clear_overdue,
      .is_step = true};
  return run_long(&pass, pool->batch.spec.step_nanos, STEP_BLOCK_NANOS, error);
}

void shoal_pass_queued(void* context, int thread_index, const int32_t* ids, size_t count) {
  visit_range(&(pool_pass){step_and_hold, NULL, context, {ids, count}}, thread_index, 0, count);
}

// Copies a span's rows of a held array to the caller's, whose dtype may be narrower.
static void collect_rows(const shoal_batch* batch, const shoal_array_spec* field, const void* held,
                         shoal_span span, bool is_narrow, void* array) {
  size_t elements = shoal_array_elements(field);
  const uint8_t* from = (const uint8_t*)held + span.env * elements * shoal_dtype_size(field->dtype);
  if (array)
    shoal_copy_rows(batch, from, field->dtype, elements, span.count, is_narrow, array, span.row);
}

void shoal_copy_timestep(const shoal_batch* batch, const shoal_timestep* from, shoal_span span,
                         const shoal_timestep* to) {
  static const shoal_array_spec counter = {NULL, SHOAL_INT32};
  const shoal_timestep_table* table = &batch->table;
  for (size_t i = 0; i < table->num_step_columns; i++) {
    shoal_dtype dtypes[2];
    const void* source = shoal_timestep_column(table, from, i, &dtypes[0]);
    void* target = shoal_timestep_column(table, to, i, &dtypes[1]);
    collect_rows(batch, &table->step_columns[i], source, span, dtypes[0] != dtypes[1], target);
  }
  if (to->reward64) {  // a C caller may take the reward in both dtypes
    collect_rows(batch, &table->step_columns[SHOAL_REWARD], from->reward64, span, true, to->reward);
  }

  for (size_t i = 0; from->outputs && i < table->num_outputs; i++) {
    collect_rows(batch, &table->outputs[i], from->outputs[i], span, to->narrow, to->outputs[i]);
  }
  if (!to->final_outputs) return;
  for (size_t i = 0; i < table->num_outputs; i++) {
    collect_rows(batch, &table->outputs[i], from->final_outputs[i], span, to->narrow,
                 to->final_outputs[i]);
  }
  collect_rows(batch, &counter, from->final_elapsed_, span, false, to->final_elapsed_);
}

// The report comes last, as any late stages of wrappers overwrite some of what was held.
static void collect_span(pool_pass* pass, const shoal_workspace* workspace, shoal_span span) {
  shoal_copy_timestep(&pass->pool->batch, &pass->pool->held.out, span, pass->out);
  report_span(pass, workspace, span);
}

void shoal_pass_collect(shoal_pool* pool, shoal_selection envs, const shoal_timestep* out) {
  share_and_report(&(pool_pass){NULL, collect_span, pool, envs, out});
}
