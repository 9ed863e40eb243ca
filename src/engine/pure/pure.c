#include "engine/pure/pure.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/parallel.h"
#include "base/system.h"

//-------------------------------------------- crews ----------------------------------------------

// All that one call needs besides its arrays. Each workspace has room for one span's inputs.
typedef struct shoal_crew {
  void* block;
  shoal_workspace* workspaces;
  shoal_tuner tuner;
} shoal_crew;

static void place_crew(const shoal_batch* batch, shoal_crew* crew, shoal_arena* arena) {
  size_t seats = (size_t)batch->spec.num_threads;
  crew->workspaces = shoal_workspaces_place(batch, arena);
  for (size_t seat = 0; seat < seats; seat++) {
    uint8_t* actions = shoal_arena_take(arena, SHOAL_SPAN_ROWS, batch->action_bytes);
    uint8_t* faults = shoal_arena_take(arena, SHOAL_SPAN_ROWS, sizeof *faults);
    void* params = shoal_arena_take(arena, batch->num_options, sizeof(double[SHOAL_SPAN_ROWS]));
    if (!crew->workspaces) continue;
    crew->workspaces[seat].params = params;
    crew->workspaces[seat].actions = actions;
    crew->workspaces[seat].faults = faults;
  }
}

static void free_crew(const shoal_batch* batch, shoal_crew* crew) {
  if (!crew) return;
  if (crew->workspaces) shoal_workspaces_close(batch, crew->workspaces);
  free(crew->block);
  free(crew);
}

// The spare crews are under no lock, so a fork cannot wedge them.
static shoal_crew* hire_crew(shoal_pure* pure) {
  for (size_t i = 0; i < SHOAL_SPARE_CREWS; i++) {
    shoal_crew* spare = atomic_exchange(&pure->crews[i], NULL);
    if (spare) return spare;
  }

  shoal_crew* crew = calloc(1, sizeof *crew);
  if (!crew) return NULL;
  shoal_arena arena = {0};
  place_crew(&pure->batch, crew, &arena);
  crew->block = shoal_arena_fill(&arena);
  place_crew(&pure->batch, crew, &arena);
  crew->tuner.threads = pure->batch.spec.num_threads;
  if (crew->block && !shoal_workspaces_open(&pure->batch, crew->workspaces, NULL)) return crew;
  free_crew(&pure->batch, crew);
  return NULL;
}

static void dismiss_crew(shoal_pure* pure, shoal_crew* crew) {
  for (size_t i = 0; i < SHOAL_SPARE_CREWS; i++) {
    shoal_crew* none = NULL;
    if (atomic_compare_exchange_strong(&pure->crews[i], &none, crew)) return;
  }
  free_crew(&pure->batch, crew);
}

shoal_status shoal_pure_open(const shoal_pool_desc* desc, shoal_pure** pure, shoal_error* error) {
  *pure = calloc(1, sizeof **pure);
  if (!*pure) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for an env");
  shoal_pool_desc any_size = *desc;
  any_size.num_envs = SHOAL_MAX_ENVS;
  (*pure)->batch.is_pure = true;
  uint64_t float_mode = shoal_float_mode_enter();
  shoal_status status = shoal_batch_open(&(*pure)->batch, &any_size, error);
  shoal_float_mode_leave(float_mode);
  if (status) {
    shoal_pure_close(*pure);
    *pure = NULL;
  }
  return status;
}

void shoal_pure_close(shoal_pure* pure) {
  for (size_t i = 0; i < SHOAL_SPARE_CREWS; i++) free_crew(&pure->batch, pure->crews[i]);
  shoal_batch_close(&pure->batch);
  free(pure);
}

//-------------------------------------------- passes ---------------------------------------------

typedef struct pass {
  shoal_span_fn* visit;
  const shoal_batch* batch;
  const shoal_pure_call* call;
  shoal_crew* crew;
} pass;

static void visit_range(void* context, int seat, size_t begin, size_t end) {
  const pass* self = context;
  shoal_workspace* workspace = &self->crew->workspaces[seat];
  for (size_t row = begin; row < end; row += SHOAL_SPAN_ROWS) {
    shoal_span span = {0, row, shoal_span_at(NULL, row, end).count};
    shoal_span_bind(self->batch, self->call, workspace, span);
    self->visit(self->batch, self->call, workspace, span);
  }
}

static shoal_status run(shoal_pure* pure, pass self, double row_nanos, shoal_error* error) {
  self.crew = hire_crew(pure);
  if (!self.crew)
    return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the env's work space");
  shoal_tuner* tuner = &self.crew->tuner;
  size_t rows = self.call->rows;
  int threads = pure->batch.spec.num_threads;

  uint64_t float_mode = shoal_float_mode_enter();
  int seats = shoal_tuned_threads(tuner, rows, row_nanos, threads);
  shoal_parallel_for(rows, row_nanos, seats, visit_range, &self);
  shoal_tune(tuner, rows, row_nanos, threads);
  shoal_float_mode_leave(float_mode);
  dismiss_crew(pure, self.crew);
  return SHOAL_OK;
}

//-------------------------------------------- calls ----------------------------------------------

shoal_status shoal_pure_reset(shoal_pure* pure, const shoal_pure_call* call, shoal_error* error) {
  return run(pure, (pass){shoal_span_reset, &pure->batch, call},
             pure->batch.spec.step_nanos + SHOAL_SEED_NANOS, error);
}

shoal_status shoal_pure_step(shoal_pure* pure, const shoal_pure_call* call, shoal_error* error) {
  return run(pure, (pass){shoal_span_step, &pure->batch, call}, pure->batch.spec.step_nanos, error);
}

shoal_status shoal_pure_observe(shoal_pure* pure, const shoal_pure_call* call, shoal_error* error) {
  return run(pure, (pass){shoal_span_observe, &pure->batch, call}, pure->batch.report_nanos, error);
}

static void catch_up_span(const shoal_batch* batch, const shoal_pure_call* call,
                          shoal_workspace* workspace, shoal_span span) {
  (void)call;
  batch->episodes->catch_up(batch, workspace, span);
}

shoal_status shoal_pure_restore(shoal_pure* pure, shoal_bytes snapshot, const shoal_pure_call* call,
                                shoal_error* error) {
  const shoal_batch* batch = &pure->batch;
  shoal_status status =
      shoal_snapshot_read(batch, snapshot, call->state, (shoal_selection){NULL, call->rows}, error);
  if (status) return status;
  if (memchr(call->state[batch->descriptor.num_env_columns + SHOAL_PHASE], SHOAL_UNSTARTED,
             call->rows)) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "the snapshot holds an env that was never reset");
  }
  return run(pure, (pass){catch_up_span, batch, call}, batch->report_nanos, error);
}
