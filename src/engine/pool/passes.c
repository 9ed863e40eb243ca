#include "engine/pool/passes.h"

#include <string.h>

#include "base/parallel.h"
#include "base/system.h"
#include "engine/step/episodes.h"

// The rough cost of casting actions, for choosing a thread count.
#define CAST_NANOS_PER_BYTE 0.03

// One pass: what to do to each span, and whichever arguments that needs.
typedef struct pool_pass {
  void (*visit)(struct pool_pass* pass, const shoal_workspace* workspace, shoal_span span);
  shoal_pool* pool;
  shoal_selection envs;
  const shoal_timestep* out;
  const shoal_reset_desc* reset;
  const shoal_option* options;
  shoal_array actions;
  int max_threads;  // 0 for all the pool's threads
  atomic_bool failed;
} pool_pass;

static void visit_range(void* context, int thread_index, size_t begin, size_t end) {
  pool_pass* pass = context;
  const shoal_workspace* workspace = &pass->pool->batch.workspaces[thread_index];
  for (size_t row = begin; row < end;) {
    shoal_span span = shoal_span_at(pass->envs.ids, row, end);
    pass->visit(pass, workspace, span);
    row += span.count;
  }
}

// Runs a pass. While the queue is stepping envs, its workers use every workspace but the caller's,
// so the pass runs on one thread. That also keeps the pool within num_threads.
static void run(pool_pass* pass, double row_nanos) {
  shoal_pool* pool = pass->pool;
  int num_threads = pass->max_threads ? pass->max_threads : pool->batch.spec.num_threads;
  if (pool->num_in_flight && !shoal_queue_is_idle(&pool->queue)) num_threads = 1;
  shoal_parallel_for(pass->envs.count, row_nanos, num_threads, visit_range, pass);
}

//------------------------------------------- resets ----------------------------------------------

// Seeds one env, if `desc` has a seed for it.
static void seed_env(const shoal_batch* batch, const shoal_workspace* workspace,
                     const shoal_reset_desc* desc, size_t env, size_t row) {
  shoal_seed seed;
  if (desc->seed) {
    seed.low = desc->seed->low + env;
    seed.high = desc->seed->high + (seed.low < env);
  } else if (desc->seeds && (!desc->seeded || desc->seeded[row])) {
    seed = desc->seeds[row];
  } else {
    return;
  }
  shoal_seed_env(batch, workspace, env, seed);
}

static void seed_span(pool_pass* pass, const shoal_workspace* workspace, shoal_span span) {
  for (size_t i = 0; i < span.count; i++) {
    seed_env(&pass->pool->batch, workspace, pass->reset, span.env + i, span.row + i);
  }
}

void shoal_pass_seed(shoal_pool* pool, shoal_selection envs, const shoal_reset_desc* desc) {
  run(&(pool_pass){seed_span, pool, envs, .reset = desc}, SHOAL_SEED_NANOS);
}

// Holds the results of a reset for recv. They look like those of the step that follows an episode's
// end.
static void hold_reset(const shoal_pool* pool, const shoal_workspace* workspace, shoal_span span) {
  const shoal_timestep* held = &pool->held;
  memset(held->reward64 + span.env, 0, span.count * sizeof *held->reward64);
  memset(held->terminated + span.env, 0, span.count);
  memset(held->truncated + span.env, 0, span.count);
  if (held->final_outputs) {
    span.row = span.env;
    shoal_timestep final = {.outputs = held->final_outputs};
    pool->batch.episodes->report(&pool->batch, workspace, span, &final);
  }
}

static void reset_span(pool_pass* pass, const shoal_workspace* workspace, shoal_span span) {
  const shoal_batch* batch = &pass->pool->batch;
  const shoal_reset_desc* desc = pass->reset;
  memset(workspace->faults + span.env, SHOAL_NO_FAULT, span.count);
  for (size_t env = span.env, row = span.row; row < span.row + span.count; env++, row++) {
    if (desc->mask && !desc->mask[row]) continue;
    seed_env(batch, workspace, desc, env, row);
    shoal_restart(batch, workspace, env, pass->options);
  }

  if (pass->out) {
    batch->episodes->report(batch, workspace, span, pass->out);
  } else {
    hold_reset(pass->pool, workspace, span);
  }
}

void shoal_pass_reset(shoal_pool* pool, shoal_selection envs, const shoal_reset_desc* desc,
                      const shoal_option* options, const shoal_timestep* out) {
  double row_nanos =
      pool->batch.spec.step_nanos + (desc->seed || desc->seeds ? SHOAL_SEED_NANOS : 0);
  run(&(pool_pass){reset_span, pool, envs, out, desc, options}, row_nanos);
}

static void report_restored(pool_pass* pass, const shoal_workspace* workspace, shoal_span span) {
  const shoal_batch* batch = &pass->pool->batch;
  batch->episodes->reset_ended(batch, workspace, span);
  batch->episodes->report(batch, workspace, span, pass->out);
}

void shoal_pass_restored(shoal_pool* pool, shoal_selection envs, const shoal_timestep* out) {
  run(&(pool_pass){report_restored, pool, envs, out}, pool->batch.report_nanos);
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
  pool_pass pass = {store_actions, pool, envs, .actions = actions,
                    .max_threads = tuned_threads(pool, envs)};
  size_t row_bytes = pool->batch.action_elements * shoal_dtype_size(actions.dtype);
  run(&pass, (double)(row_bytes + pool->batch.action_bytes) * CAST_NANOS_PER_BYTE);
  return !atomic_load(&pass.failed);
}

static void step_span(pool_pass* pass, const shoal_workspace* workspace, shoal_span span) {
  const shoal_batch* batch = &pass->pool->batch;
  batch->episodes->advance(batch, workspace, span, pass->out);
  batch->episodes->report(batch, workspace, span, pass->out);
}

void shoal_pass_step(shoal_pool* pool, shoal_selection envs, const shoal_timestep* out) {
  const shoal_batch* batch = &pool->batch;
  run(&(pool_pass){step_span, pool, envs, out, .max_threads = tuned_threads(pool, envs)},
      batch->spec.step_nanos);
  shoal_tune(&pool->tuner, envs.count, batch->spec.step_nanos, batch->spec.num_threads);
}

static void step_and_hold(pool_pass* pass, const shoal_workspace* workspace, shoal_span span) {
  const shoal_batch* batch = &pass->pool->batch;
  span.row = span.env;
  batch->episodes->advance(batch, workspace, span, &pass->pool->held);
}

void shoal_pass_queued(void* context, int thread_index, const int32_t* ids, size_t count) {
  visit_range(&(pool_pass){step_and_hold, context, {ids, count}}, thread_index, 0, count);
}

static void collect_span(pool_pass* pass, const shoal_workspace* workspace, shoal_span span) {
  const shoal_batch* batch = &pass->pool->batch;
  const shoal_timestep* held = &pass->pool->held;
  const shoal_timestep* out = pass->out;
  batch->episodes->report(batch, workspace, span, out);

  const double* reward = held->reward64 + span.env;
  if (out->reward) batch->casts->narrow(reward, SHOAL_FLOAT64, span.count, out->reward + span.row);
  if (out->reward64) memcpy(out->reward64 + span.row, reward, span.count * sizeof *reward);
  memcpy(out->terminated + span.row, held->terminated + span.env, span.count);
  memcpy(out->truncated + span.row, held->truncated + span.env, span.count);

  if (!held->final_outputs || !out->final_outputs) return;
  for (size_t i = 0; i < batch->descriptor.num_outputs; i++) {
    const shoal_array_spec* field = &batch->descriptor.outputs[i];
    const uint8_t* from = (uint8_t*)held->final_outputs[i] + span.env * batch->output_bytes[i];
    uint8_t* to = (uint8_t*)out->final_outputs[i] + span.row * shoal_output_stride(batch, i, out);
    if (out->narrow) {
      batch->casts->narrow(from, field->dtype, span.count * shoal_array_elements(field), to);
    } else {
      memcpy(to, from, span.count * batch->output_bytes[i]);
    }
  }
}

void shoal_pass_collect(shoal_pool* pool, shoal_selection envs, const shoal_timestep* out) {
  run(&(pool_pass){collect_span, pool, envs, out}, pool->batch.report_nanos);
}
