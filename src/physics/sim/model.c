// Opening a MuJoCo task: its shared model, each thread's simulation, and its layout.

#include "physics/sim/model.h"

#include <stdlib.h>
#include <string.h>

#include "physics/sim/audit.h"
#include "physics/sim/coverage.h"
#include "physics/sim/frames.h"
#include "physics/sim/on_lanes.h"
#include "physics/sim/on_libmujoco.h"

const char* const shoal_sim_physics_names[] = {"mujoco", "fast", "fast32", NULL};

// `open` sets the first axis of each.
#define PARAM(name, columns, least) \
  [LANES_##name] = {#name, SHOAL_FLOAT64, {1, columns}, .range = {least, SIM_HUGE}}
const shoal_field shoal_sim_params[SIM_NUM_PARAMS + 1] = {PARAM(body_mass, 0, 0),
                                                          PARAM(body_inertia, 3, 0),
                                                          PARAM(geom_friction, 3, 0),
                                                          PARAM(dof_damping, 0, 0),
                                                          PARAM(dof_armature, 0, 0),
                                                          PARAM(actuator_gear, 6, -SIM_HUGE),
                                                          PARAM(jnt_stiffness, 0, -SIM_HUGE),
                                                          PARAM(gravity, 0, -SIM_HUGE)};

//------------------------------------------ simulations ------------------------------------------

typedef struct make_sim_args {
  const sim_model* shared;
  sim* s;
} make_sim_args;

static mj_model* copy_model(const mj_binding* mj, const mj_model* from) {
  mj_model* copy = mj->copyModel(NULL, from);
  if (!copy) shoal_mujoco_fail("out of memory for a MuJoCo model");
  shoal_mujoco_drop_textures(mj, copy);
  return copy;
}

static void make_sim(void* context) {
  const sim_model* shared = ((make_sim_args*)context)->shared;
  sim* s = ((make_sim_args*)context)->s;
  s->model = copy_model(s->mj, shared->base_model);
  s->data = s->mj->makeData(s->model);
  if (!s->data) shoal_mujoco_fail("out of memory for an mjData");
  shoal_sim_view_data(s);
}

void shoal_sim_close_scratch(void* scratch) {
  sim* s = scratch;
  if (!s) return;
  if (s->data) s->mj->deleteData(s->data);
  if (s->model) s->mj->deleteModel(s->model);
  shoal_sim_close_lanes(s->lanes);
  shoal_sim_close_canvas(s->canvas);
  free(s->names);
  free(s);
}

sim* shoal_sim_make(const sim_model* shared, const lanes_pipeline* pipeline) {
  // The buffer after the struct holds a step's outputs and state until the step has succeeded.
  sim* s = calloc(1, sizeof *s + (shared->num_values + shared->mj.state_size) * sizeof(double));
  if (!s) return NULL;
  const mj_binding* mj = &shared->mj;
  bool for_envpool = shared->options[SIM_FOR_ENVPOOL].number != 0;
  *s = (sim){mj,
             .names = calloc(1U << SIM_NAME_BITS, sizeof(sim_name)),
             .lanes = pipeline ? shoal_sim_open_lanes(shared, pipeline) : NULL,
             .has_contacts = pipeline ? shoal_sim_lane_has_contacts : shoal_sim_data_has_contacts,
             .nq = mj->extents.qpos.count,
             .nv = mj->extents.qvel.count,
             .nu = mj->extents.ctrl.count,
             .task = shared->task,
             .options = shared->options,
             .frame_skip = (int)shared->options[SIM_FRAME_SKIP].number,
             .for_envpool = for_envpool,
             .has_float32_actions = shared->family->has_float32_actions && !for_envpool,
             .outputs = (double*)(s + 1),
             .capacity = shared->num_values};
  shoal_error cause;
  if (s->names && (s->lanes || !pipeline) &&
      !shoal_mujoco_guard_alloc(mj, make_sim, &(make_sim_args){shared, s}, &cause)) {
    return s;
  }
  shoal_sim_close_scratch(s);
  return NULL;
}

void* shoal_sim_open_scratch(const void* model) {
  const sim_model* shared = model;
  sim* s = shoal_sim_make(shared, shared->pipeline);
  if (!s || !shared->scenery) return s;
  s->canvas = shoal_sim_open_canvas(shared->scenery);
  if (s->canvas) return s;
  shoal_sim_close_scratch(s);
  return NULL;
}

//-------------------------------------------- layout ---------------------------------------------

// Fixes the length of the last output, if that is a SIM_VECTOR. An info may be empty, as the
// tendons of a model with none are.
static void end_field(sim* s) {
  shoal_field* last = s->num_fields ? &s->fields[s->num_fields - 1] : NULL;
  if (!last || last->shape[0] != SIM_VECTOR) return;
  last->shape[0] = (int32_t)(s->num_values - s->field_start);
  if (last->shape[0]) return;
  if (!last->is_info) shoal_mujoco_fail("the observation '%s' would be empty", last->name);
  last->shape[0] = SHOAL_EMPTY_AXIS_;
}

void shoal_sim_begin(sim* s, shoal_field field) {
  end_field(s);
  if (s->num_fields == SHOAL_MAX_FIELDS) shoal_mujoco_fail("the task has too many outputs");
  s->fields[s->num_fields++] = field;
  s->field_start = s->num_values;
}

// Runs the task's `report` once, so that it lists its outputs in `s->fields`.
static void discover_outputs(void* context) {
  sim* s = context;
  if (!s->nq || !s->nu) shoal_mujoco_fail("the model needs a joint and an actuator");
  shoal_sim_report(sim_model_of(s), s);
  end_field(s);
}

// Records the size of each output.
static void list_outputs(sim_model* shared, const sim* s) {
  shared->num_values = s->num_values;
  shared->num_outputs = s->num_fields;
  for (size_t i = 0; i < s->num_fields; i++) {
    const shoal_field* field = &s->fields[i];
    shared->outputs[i].dtype = field->dtype;
    shared->outputs[i].count = field->shape[0] != SHOAL_EMPTY_AXIS_;
    for (int axis = 0; axis < SHOAL_MAX_RANK && field->shape[axis]; axis++)
      shared->outputs[i].count *= (size_t)field->shape[axis];
  }
}

static void list_columns(sim_model* shared, shoal_field* columns) {
  static const shoal_part legacy_parts[] = {
      {"next", SHOAL_UINT32, offsetof(shoal_legacy_random, twister.next), 1},
      {"words", SHOAL_UINT32, offsetof(shoal_legacy_random, twister.words), SHOAL_TWISTER_WORDS},
      {"has_spare", SHOAL_UINT32, offsetof(shoal_legacy_random, has_spare), 1},
      {"spare", SHOAL_FLOAT64, offsetof(shoal_legacy_random, spare), 1},
      {NULL}};
  columns[PHYSICS_COLUMN] =
      (shoal_field){"physics", SHOAL_FLOAT64, {(int32_t)shared->mj.state_size}};
  columns[OUTPUTS_COLUMN] = (shoal_field){"outputs", SHOAL_FLOAT64, {(int32_t)shared->num_values}};
  columns[MEMORY_COLUMN] = (shoal_field){"memory", SHOAL_FLOAT64, {SIM_MEMORY}};
  columns[CONDITION_COLUMN] = (shoal_field){"condition", SHOAL_UINT8};
  shoal_field* next = columns + NUM_FIXED_COLUMNS;
  if (shared->family->uses_random_state) {
    *next++ = (shoal_field){
        "random_state", SHOAL_UINT8, {sizeof(shoal_legacy_random)}, .parts = legacy_parts};
  }

  shared->first_edit_column = (size_t)(next - columns);
  for (size_t i = 0; i < SIM_MAX_EDITS && shared->task->edits[i]; i++) {
    const char* name = shared->task->edits[i];
    mj_extent edit = shared->edits[shared->num_edits++] = *shoal_mujoco_extent(&shared->mj, name);
    *next++ = (shoal_field){name,
                            edit.item_bytes == sizeof(float) ? SHOAL_FLOAT32 : SHOAL_FLOAT64,
                            {(int32_t)edit.count}};
  }
}

// Lists the named state, in the order of mj_getState. Only `act` can be empty.
static void list_fields(sim_model* shared) {
  static const char* const names[SIM_MAX_FIELDS] = {"qpos", "qvel", "act"};
  const mj_binding* mj = &shared->mj;
  size_t counts[] = {mj->extents.qpos.count, mj->extents.qvel.count, mj->extents.act.count};
  for (size_t i = 0; i < SIM_MAX_FIELDS && counts[i]; i++) {
    shared->fields[i] = (shoal_field){
        names[i], SHOAL_FLOAT64, {(int32_t)counts[i]}, .range = {-SIM_HUGE, SIM_HUGE}};
  }
}

// Lists the model's arrays that a caller may give, in the shapes that MuJoCo's bindings have.
static void list_params(sim_model* shared) {
  for (size_t i = 0; i < SIM_NUM_PARAMS; i++) {
    shoal_field* field = &shared->params[i];
    *field = shoal_sim_params[i];

    // gravity is an option, and so has no extent
    const mj_extent* extent = shoal_mujoco_extent(&shared->mj, field->name);
    size_t count = extent ? extent->count : 3;
    shared->base_params[i] =
        extent ? shoal_mujoco_model_array(&shared->mj, shared->base_model, *extent)
               : (void*)((char*)shared->base_model + shared->mj.gravity_at);
    int32_t rows = (int32_t)count / (field->shape[1] ? field->shape[1] : 1);
    field->shape[0] = rows ? rows : SHOAL_EMPTY_AXIS_;
    for (size_t k = 0; k < shared->num_edits; k++) {
      if (strcmp(shared->task->edits[k], field->name) == 0) shared->edited_params |= 1U << i;
    }
    shared->param_bytes[i] = count * sizeof(double);
  }
}

// Sets the action space from the actuators' control ranges. Returns false if memory ran out.
// Gymnasium, the family with float32 actions, uses the range even of an unlimited actuator.
static bool describe_action(sim_model* shared, const sim* s, shoal_field* action) {
  double* bounds = shared->action_bounds = malloc(2 * s->nu * sizeof *bounds);
  for (size_t i = 0; bounds && i < s->nu; i++) {
    bool is_limited = s->a.actuator_ctrllimited[i] || shared->family->has_float32_actions;
    bounds[i] = is_limited ? s->a.actuator_ctrlrange[2 * i] : -SIM_HUGE;
    bounds[s->nu + i] = is_limited ? s->a.actuator_ctrlrange[2 * i + 1] : SIM_HUGE;
  }
  *action = (shoal_field){"action",
                          s->has_float32_actions ? SHOAL_FLOAT32 : SHOAL_FLOAT64,
                          {(int32_t)s->nu},
                          .low = bounds,
                          .high = bounds ? bounds + s->nu : NULL};
  return bounds != NULL;
}

//--------------------------------------------- model ---------------------------------------------

static void copy_original(void* context) {
  sim_model* shared = context;
  shared->base_model = copy_model(&shared->mj, shared->mj.original);
}

// Fills in the env's layout, with the help of a temporary simulation.
static shoal_status describe(sim_model* shared, shoal_layout* layout, shoal_error* cause) {
  shared->reads.sensors = calloc(shared->mj.extents.sensor_type.count + 1, sizeof(bool));
  sim* s = shared->reads.sensors ? shoal_sim_make(shared, NULL) : NULL;
  if (!s) return shoal_fail(cause, SHOAL_NO_MEMORY, "out of memory for a simulation");
  s->fields = layout->outputs;
  s->reads = &shared->reads;
  shoal_status status =
      shoal_mujoco_guard(s->mj, discover_outputs, s, cause) ? SHOAL_OK : SHOAL_BAD_VALUE;
  if (!status && !describe_action(shared, s, &layout->action)) {
    status = shoal_fail(cause, SHOAL_NO_MEMORY, "out of memory for the env's bounds");
  }
  if (!status) {
    list_outputs(shared, s);
    list_columns(shared, layout->state);
    list_fields(shared);
    list_params(shared);
    layout->fields = shared->fields;
    layout->array_params_ = shared->params;
    layout->model_hash = shared->mj.hash | (uint64_t)1 << 32;
  }
  shoal_sim_close_scratch(s);
  return status;
}

enum { TASK_NANOS = 150 };  // roughly, to load one env, report on it and save it

// Moves the env on to our physics, if that has the model's features and agrees with MuJoCo on it.
static shoal_status take_lanes(sim_model* shared, shoal_layout* layout, shoal_error* cause) {
  shoal_isa isa = SHOAL_BASELINE;
  shoal_status status = shoal_isa_choose(&isa, cause);
  if (!status) status = shoal_sim_compile(shared, cause);
  if (status) return status;
  status = shoal_sim_audit(shared, layout, shoal_lanes_pipeline(shared->tables, LANES_FLOAT64, isa),
                           cause);

  lanes_precision precision = sim_precision_of(shared);
  shared->pipeline = shared->options[SIM_IS_SCALAR].number != 0
                         ? shoal_lanes_scalar_pipeline(shared->tables, precision)
                         : shoal_lanes_pipeline(shared->tables, precision, isa);
  layout->group_size_ = shared->pipeline->width;
  double group_nanos =
      shoal_lanes_step_nanos(shared->tables) * shared->options[SIM_FRAME_SKIP].number;
  layout->step_nanos_ = group_nanos / (double)shared->pipeline->width + TASK_NANOS;
  return status;
}

shoal_status shoal_sim_open(const sim_family* family, const sim_task* task,
                            const shoal_option* options, shoal_layout* layout, void** model,
                            shoal_error* error) {
  sim_model* shared = *model = calloc(1, sizeof *shared);
  if (!shared) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for an env");
  shared->family = family;
  shared->task = task;
  shared->options = options;

  shoal_error cause;
  shoal_status status = shoal_mujoco_bind(options[SIM_DESCRIPTION].text, &shared->mj, &cause);
  if (!status) status = shoal_mujoco_guard_alloc(&shared->mj, copy_original, shared, &cause);
  if (!status) status = describe(shared, layout, &cause);
  if (!status && options[SIM_PHYSICS].number != SIM_MUJOCO) {
    status = take_lanes(shared, layout, &cause);
  }
  if (!status && options[SIM_VIEW].text) status = shoal_sim_open_scenery(shared, layout, &cause);
  if (status && error) *error = cause;
  return status;
}

void shoal_sim_close(void* model) {
  sim_model* shared = model;
  if (shared->base_model) shared->mj.deleteModel(shared->base_model);
  shoal_lanes_free(shared->tables);
  shoal_sim_close_scenery(shared->scenery);
  free(shared->reads.sensors);
  free(shared->action_bounds);
  free(shared);
}
