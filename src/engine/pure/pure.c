#include "engine/pure/pure.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/parallel.h"
#include "base/system.h"
#include "engine/step/sharing.h"

//----------------------------------------- workspace sets ----------------------------------------

// The scratch memory of one call: a workspace for each thread, with room for one span's inputs.
typedef struct shoal_workspace_set {
  void* block;
  void* array_block;  // room for array params, once a call has had any
  shoal_workspace* workspaces;
  shoal_tuner tuner;
} shoal_workspace_set;

static void place_set(const shoal_batch* batch, shoal_workspace_set* set, shoal_arena* arena) {
  size_t num_threads = (size_t)batch->spec.num_threads;
  set->workspaces = shoal_workspaces_place(batch, arena);
  for (size_t thread_index = 0; thread_index < num_threads; thread_index++) {
    uint8_t* actions = shoal_arena_take(arena, SHOAL_SPAN_ROWS, batch->action_bytes);
    uint8_t* was_float32 = shoal_arena_take(arena, SHOAL_SPAN_ROWS, sizeof *was_float32);
    uint8_t* faults = shoal_arena_take(arena, SHOAL_SPAN_ROWS, sizeof *faults);
    void* params = shoal_arena_take(arena, batch->num_options, sizeof(double[SHOAL_SPAN_ROWS]));
    if (!set->workspaces) continue;
    set->workspaces[thread_index].params = params;
    set->workspaces[thread_index].actions = actions;
    set->workspaces[thread_index].was_float32 = was_float32;
    set->workspaces[thread_index].faults = faults;
  }
}

static void place_arrays(const shoal_batch* batch, shoal_workspace_set* set, shoal_arena* arena) {
  for (int thread_index = 0; thread_index < batch->spec.num_threads; thread_index++) {
    shoal_span_arrays* arrays = shoal_arena_take(arena, 1, sizeof *arrays);
    set->workspaces[thread_index].arrays = arrays;
    for (size_t i = 0; i < batch->descriptor.num_array_params; i++) {
      size_t bytes = shoal_array_bytes(&batch->descriptor.array_params[i]);
      double* room = shoal_arena_take(arena, SHOAL_SPAN_ROWS, bytes);
      if (arrays) arrays->room[i] = room;
    }
  }
}

// Gives a set room for array params, unless it has that. Returns false for lack of memory.
static bool make_room_for_arrays(const shoal_batch* batch, shoal_workspace_set* set) {
  if (set->array_block) return true;
  shoal_arena arena = {0};
  place_arrays(batch, set, &arena);
  set->array_block = shoal_arena_fill(&arena);
  place_arrays(batch, set, &arena);
  return set->array_block != NULL;
}

static void free_set(const shoal_batch* batch, shoal_workspace_set* set) {
  if (!set) return;
  if (set->workspaces) shoal_workspaces_close(batch, set->workspaces);
  free(set->array_block);
  free(set->block);
  free(set);
}

// Returns a spare set or a new one, or NULL for lack of memory. The spares are swapped atomically,
// so there is no mutex that a fork could leave locked.
static shoal_workspace_set* acquire_set(shoal_pure* pure) {
  for (size_t i = 0; i < SHOAL_SPARE_SETS; i++) {
    shoal_workspace_set* spare = atomic_exchange(&pure->spare_sets[i], NULL);
    if (spare) return spare;
  }

  shoal_workspace_set* set = calloc(1, sizeof *set);
  if (!set) return NULL;
  shoal_arena arena = {0};
  place_set(&pure->batch, set, &arena);
  set->block = shoal_arena_fill(&arena);
  place_set(&pure->batch, set, &arena);
  set->tuner.threads = pure->batch.spec.num_threads;
  if (set->block && !shoal_workspaces_open(&pure->batch, set->workspaces, NULL)) return set;
  free_set(&pure->batch, set);
  return NULL;
}

// Keeps a set as a spare, or frees it if there are enough.
static void release_set(shoal_pure* pure, shoal_workspace_set* set) {
  for (size_t i = 0; i < SHOAL_SPARE_SETS; i++) {
    shoal_workspace_set* none = NULL;
    if (atomic_compare_exchange_strong(&pure->spare_sets[i], &none, set)) return;
  }
  free_set(&pure->batch, set);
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
  for (size_t i = 0; i < SHOAL_SPARE_SETS; i++) free_set(&pure->batch, pure->spare_sets[i]);
  shoal_batch_close(&pure->batch);
  shoal_batch_destroy(&pure->batch);
  free(pure);
}

//-------------------------------------------- passes ---------------------------------------------

// One pass: what to do to each span of a call. A pass over named state has `access` in the place of
// `visit`, and the arguments that follow it.
typedef struct pass {
  shoal_span_fn* visit;
  const shoal_batch* batch;
  const shoal_pure_call* call;
  shoal_workspace_set* set;

  // returns false for lack of memory
  bool (*access)(const struct pass* self, shoal_workspace* workspace, shoal_span span);
  const shoal_named_field* field;
  void* values;
  const shoal_assignment* assignment;
  atomic_bool* lacks_memory;
} pass;

static void visit_range(void* context, int thread_index, size_t begin, size_t end) {
  const pass* self = context;
  shoal_workspace* workspace = &self->set->workspaces[thread_index];
  for (size_t row = begin; row < end; row += SHOAL_SPAN_ROWS) {
    shoal_span span = {0, row, shoal_span_at(NULL, row, end).count};
    shoal_span_bind(self->batch, self->call, workspace, span);
    if (self->visit) self->visit(self->batch, self->call, workspace, span);
    if (self->access && !self->access(self, workspace, span))
      atomic_store(self->lacks_memory, true);
  }
}

static shoal_status fail_no_memory(shoal_error* error) {
  return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the env's work space");
}

// Applies a pass's function to every span of its call, on as many threads as pay.
static shoal_status run(shoal_pure* pure, pass self, double row_nanos, shoal_error* error) {
  self.set = acquire_set(pure);
  if (!self.set || (self.call->arrays && !make_room_for_arrays(&pure->batch, self.set))) {
    free_set(&pure->batch, self.set);
    return fail_no_memory(error);
  }
  atomic_bool lacks_memory = false;
  self.lacks_memory = &lacks_memory;
  shoal_tuner* tuner = &self.set->tuner;
  size_t rows = self.call->rows;
  int threads = pure->batch.spec.num_threads;

  uint64_t float_mode = shoal_float_mode_enter();
  int num_threads = shoal_tuned_threads(tuner, rows, row_nanos, threads);
  shoal_parallel_for(rows, pure->batch.descriptor.group_size, row_nanos, num_threads, visit_range,
                     &self);
  shoal_tune(tuner, rows, row_nanos, threads);
  shoal_float_mode_leave(float_mode);
  release_set(pure, self.set);
  return atomic_load(&lacks_memory) ? fail_no_memory(error) : SHOAL_OK;
}

// Runs a pass that resets or steps. If statistics are shared, the reduction and the report follow.
static shoal_status change(shoal_pure* pure, shoal_span_fn* visit, const shoal_pure_call* call,
                           double row_nanos, shoal_error* error) {
  const shoal_batch* batch = &pure->batch;
  if (!shoal_plan_shares(batch->plan) || !call->rows) {
    return run(pure, (pass){visit, batch, call}, row_nanos, error);
  }
  shoal_pure_call own = *call;
  shoal_selection group = {NULL, call->group_rows ? call->group_rows : call->rows};
  size_t size = shoal_sharing_place(batch, call->rows, group.count, NULL, &own.sharing);
  double* room = malloc(size * sizeof *room);
  if (!room) return fail_no_memory(error);
  shoal_sharing_place(batch, call->rows, group.count, room, &own.sharing);

  shoal_status status = run(pure, (pass){visit, batch, &own}, row_nanos, error);
  uint64_t float_mode = shoal_float_mode_enter();
  for (size_t which = 0; !status && which < SHOAL_NUM_NORMALIZERS; which++) {
    if (!shoal_shared_elements(batch->plan, which)) continue;
    shoal_share(batch, &own.sharing, which, call->rows / group.count, group,
                batch->spec.num_threads);
  }
  shoal_float_mode_leave(float_mode);
  if (!status) status = run(pure, (pass){shoal_span_finish, batch, &own}, row_nanos, error);
  free(room);
  return status;
}

//-------------------------------------------- calls ----------------------------------------------

shoal_status shoal_pure_reset(shoal_pure* pure, const shoal_pure_call* call, shoal_error* error) {
  return change(pure, shoal_span_reset, call, pure->batch.spec.step_nanos + SHOAL_SEED_NANOS,
                error);
}

shoal_status shoal_pure_step(shoal_pure* pure, const shoal_pure_call* call, shoal_error* error) {
  return change(pure, shoal_span_step, call, pure->batch.spec.step_nanos, error);
}

shoal_status shoal_pure_observe(shoal_pure* pure, const shoal_pure_call* call, shoal_error* error) {
  return run(pure, (pass){shoal_span_observe, &pure->batch, call}, pure->batch.report_nanos, error);
}

static bool get_span(const pass* self, shoal_workspace* workspace, shoal_span span) {
  const shoal_array_spec* spec = &self->field->spec;
  shoal_dtype dtype = self->call->out.narrow ? shoal_dtype_narrowed(spec->dtype) : spec->dtype;
  size_t elements = shoal_array_elements(spec);
  void* value = malloc(shoal_array_bytes(spec) + 1);  // a field may be empty
  for (size_t env = 0; value && env < span.count; env++) {
    uint8_t* to = (uint8_t*)self->values + (span.row + env) * elements * shoal_dtype_size(dtype);
    shoal_field_get(self->batch, workspace, self->field, env, dtype == spec->dtype ? to : value);
    if (dtype != spec->dtype) self->batch->casts->narrow(value, spec->dtype, elements, to);
  }
  bool had_memory = value != NULL;
  free(value);
  return had_memory;
}

shoal_status shoal_pure_get(shoal_pure* pure, const shoal_pure_call* call,
                            const shoal_named_field* field, void* values, shoal_error* error) {
  pass self = {NULL, &pure->batch, call, .access = get_span, .field = field, .values = values};
  return run(pure, self, pure->batch.report_nanos, error);
}

static bool set_span(const pass* self, shoal_workspace* workspace, shoal_span span) {
  shoal_span_copy_state(self->batch, self->call, span);
  shoal_setter setter = {0};
  bool is_open = shoal_setter_open(&setter, self->batch, self->assignment);
  for (size_t env = 0, row = span.row; is_open && env < span.count; env++, row++) {
    bool is_refused = shoal_setter_check(&setter, workspace, env, row, NULL);
    if (!is_refused) shoal_setter_apply(&setter, workspace, env, row);
    self->call->out.faults_[row] = is_refused ? SHOAL_BAD_FIELD : workspace->faults[env];
  }
  shoal_setter_close(&setter);
  return is_open;
}

shoal_status shoal_pure_set(shoal_pure* pure, const shoal_pure_call* call,
                            const shoal_assignment* assignment, shoal_error* error) {
  pass self = {NULL, &pure->batch, call, .access = set_span, .assignment = assignment};
  return run(pure, self, pure->batch.spec.step_nanos, error);
}

static void reset_ended_span(const shoal_batch* batch, const shoal_pure_call* call,
                             shoal_workspace* workspace, shoal_span span) {
  (void)call;
  shoal_reset_ended(batch, workspace, (shoal_spans){&span, 1});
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
  return change(pure, reset_ended_span, call, batch->report_nanos + batch->draw_nanos, error);
}
