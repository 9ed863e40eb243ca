// The workspaces of a batch, one for each thread that may work on it. batch.h declares these
// functions.

#include <string.h>

#include "base/arena.h"
#include "base/interrupts.h"
#include "base/system.h"
#include "engine/step/batch.h"
#include "engine/step/failures.h"

// Implements shoal_env_fail.
static void note_failure(const shoal_data* data, size_t row, const char* cause) {
  const shoal_workspace* workspace = (const shoal_workspace*)data;
  workspace->faults[row] = SHOAL_ENV_FAILED;
  if (workspace->failures) shoal_failures_add(workspace->failures, row, cause);
}

shoal_workspace* shoal_workspaces_place(const shoal_batch* batch, shoal_arena* arena) {
  size_t count = (size_t)batch->spec.num_threads + 1;
  shoal_workspace* workspaces = shoal_arena_take(arena, count, sizeof *workspaces);
  for (size_t thread_index = 0; thread_index < count; thread_index++) {
    shoal_workspace workspace = {shoal_batch_data(batch), .failures = batch->failures};
    workspace.data.fail_ = note_failure;
    workspace.rewards =
        shoal_arena_take(arena, SHOAL_SPAN_ROWS, batch->num_rewards * sizeof(double));
    for (size_t i = 0; batch->staging_rows && i < batch->descriptor.num_outputs; i++) {
      workspace.staging[i] = shoal_arena_take(arena, batch->staging_rows, batch->output_bytes[i]);
    }
    if (batch->plan) {
      workspace.slot_room = shoal_arena_take(arena, batch->plan->slot_rows, batch->plan->slot_room);
      workspace.span_room = shoal_arena_take(arena, SHOAL_SPAN_ROWS, batch->plan->span_room);
    }
    if (workspaces) workspaces[thread_index] = workspace;
  }
  return workspaces;
}

void shoal_workspaces_load_params(const shoal_batch* batch) {
  shoal_data now = shoal_batch_data(batch);
  for (int thread_index = 0; thread_index <= batch->spec.num_threads; thread_index++) {
    shoal_workspace* workspace = &batch->workspaces[thread_index];
    memcpy(workspace->data.params, now.params, sizeof now.params);
    workspace->data.has_params = now.has_params;
    workspace->data.array_params_ = now.array_params_;
    workspace->data.limits_ = now.limits_;
  }
}

shoal_status shoal_workspaces_open(const shoal_batch* batch, shoal_workspace* workspaces,
                                   shoal_error* error) {
  int64_t next_poll = shoal_interrupts_next_poll();
  for (int thread_index = 0; batch->env->open_scratch && thread_index <= batch->spec.num_threads;
       thread_index++) {
    workspaces[thread_index].data.scratch = batch->env->open_scratch(batch->model);
    if (!workspaces[thread_index].data.scratch) {
      return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the env's work space");
    }

    // each may copy a large model, which for many threads takes seconds
    if (shoal_now() < next_poll) continue;
    if (shoal_interrupts_poll())
      return shoal_fail(error, SHOAL_TIMEOUT, "the call was interrupted");
    next_poll = shoal_interrupts_next_poll();
  }
  return SHOAL_OK;
}

void shoal_workspaces_close(const shoal_batch* batch, shoal_workspace* workspaces) {
  for (int thread_index = 0; thread_index <= batch->spec.num_threads; thread_index++) {
    void* scratch = workspaces[thread_index].data.scratch;
    if (scratch && batch->env->close_scratch) batch->env->close_scratch(scratch);
  }
}
