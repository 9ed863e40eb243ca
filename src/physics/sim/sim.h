// The Physics seam: what a MuJoCo task sees, whichever physics it runs on.
//
// A task (sim_task) has `start`, which draws an initial state, and `report`, which computes the
// observation, reward and info. Both work on one env, through a view that has MuJoCo's names: the
// model's arrays, qpos, qvel and ctrl in `s->a`, and what follows from those by derived(s, xpos)
// and the like. Neither steps the physics. on_libmujoco.c does that with the installed MuJoCo, one
// env at a time, and on_lanes.c with our own, a vector of envs at a time.
//
// A task declares neither its outputs nor its inputs. `report` runs once while the env opens. The
// begin_ and put_ calls that it makes then become the layout, and the derived arrays and sensors
// that it reads are the only ones that a step is sure to compute. So it must read the same ones in
// any state.
//
// Each thread has one `sim` for all the envs that it steps. An env's own state is plain data in the
// pool's columns, the same for every physics: what mj_getState gives, and the env's last outputs.
// Observing only copies those.
//
// All task code runs inside a guard (libmujoco/guard.h), which shoal_mujoco_fail leaves. The env
// then fails: a step is truncated, and saves nothing.

#ifndef SHOAL_PHYSICS_SIM_SIM_H_
#define SHOAL_PHYSICS_SIM_SIM_H_

#include <math.h>

#include "base/legacy_random.h"
#include "physics/libmujoco/guard.h"
#include "shoal/env.h"

// The options that every MuJoCo env starts with. Python fills the first two: the description that
// binding.h parses, and a hash that tells one compiled model from another.
enum {
  SIM_DESCRIPTION,
  SIM_IDENTITY,
  SIM_FOR_ENVPOOL,
  SIM_FRAME_SKIP,
  SIM_PHYSICS,
  SIM_IS_SCALAR,  // our physics takes one env at a time, as a GPU's thread would
  SIM_VIEW,       // the frames to draw, if any; see scenery.h
  SIM_OWN_OPTIONS
};

// The values of the option "physics", and their names.
typedef enum sim_physics { SIM_MUJOCO, SIM_FAST, SIM_FAST32 } sim_physics;
extern const char* const shoal_sim_physics_names[];

// clang-format off
#define SIM_OPTIONS(frame_skip)                                                        \
  {"_description", .is_text = true}, {"_identity"},                                    \
  {"_envpool", 0, .high = 1, .whole = true, .must_match = true},                       \
  {"frame_skip", frame_skip, 1, 10000, .whole = true},                                 \
  {"physics", .words = shoal_sim_physics_names, .is_added_ = true},                    \
  {"_scalar", 0, .high = 1, .whole = true, .is_added_ = true},                         \
  {"_view", .is_text = true, .is_added_ = true}
// clang-format on

// The lengths of sim.memory and of sim_task.edits.
enum { SIM_MEMORY = 2, SIM_MAX_EDITS = 3 };

typedef struct sim sim;

// What the tasks of one reference library share.
typedef struct sim_family {
  // The derived arrays are brought up to date after each step, and a reset runs without actuators.
  // Otherwise they are as the last physics step left them.
  bool refreshes_view;
  bool uses_random_state;    // draws from NumPy's legacy RandomState, not its Generator
  bool has_float32_actions;  // otherwise float64, as they always are for EnvPool
  bool reports_discount;     // adds info["discount"], except for EnvPool
} sim_family;

typedef struct sim_task {
  // Draws the initial state of an episode. Only a task that our physics does not cover may read
  // derived arrays here, which with `refreshes_view` are those of the default pose.
  void (*start)(sim* s);

  // Writes every output, in the same order on each call, and sets `reward` and `terminated`. It
  // runs after a reset or a set too, when those two are ignored.
  void (*report)(sim* s);

  // The names of the mjModel arrays that `start` writes to. Each becomes a state column, because
  // every env needs its own values.
  const char* edits[SIM_MAX_EDITS];

  // The physics steps that follow `start`, with no control. As in dm_control, the first only moves
  // qpos, by the velocity that a step from the model's default pose reaches.
  int settling_steps;

  // Optional: writes what `start` sets in every episode, in an array that a caller may give. As in
  // the reference, that replaces the caller's values.
  void (*override)(sim* s);
} sim_task;

// What a task's `report` reads.
typedef struct sim_reads {
  unsigned arrays;    // a bit for each mj_derived; that of sensordata leaves out force sensors
  bool senses_force;  // touch, force and other sensors that need the solver
  bool* sensors;      // by sensor
} sim_reads;

// The id of an object, by the address of its name.
typedef struct sim_name {
  const char* text;
  int kind, id;
} sim_name;

enum { SIM_NAME_BITS = 8 };

// One thread's simulation, with the env that is loaded into it.
struct sim {
  const mj_binding* mj;
  mj_model* model;
  mj_data* data;
  mj_arrays a;                // the arrays of `model`, and those of `data` or of one lane
  size_t lane_offset;         // of the loaded env in each derived array
  struct sim_lanes* lanes;    // NULL on libmujoco
  struct sim_canvas* canvas;  // NULL unless the env draws frames
  bool (*has_contacts)(sim* s);
  sim_name* names;        // a cache of 2^SIM_NAME_BITS
  sim_reads* reads;       // while the env opens, and otherwise NULL
  unsigned given_params;  // a bit for each array param that `model` has from a caller
  size_t nq, nv, nu;      // the lengths of qpos, qvel and ctrl
  const sim_task* task;
  const shoal_option* options;
  int frame_skip;            // physics steps per env step
  bool for_envpool;          // use EnvPool's outputs and dtypes
  bool has_float32_actions;  // in its action space

  // the loaded env
  const double* const* params;  // shoal_data's, in which it has `row`; NULL while the env opens
  size_t row;
  shoal_random* random;         // NumPy's Generator; only for a reset
  shoal_legacy_random* legacy;  // or its RandomState, if the family uses that
  double memory[SIM_MEMORY];    // values that a task keeps between steps; zeroed by a reset
  bool is_first_episode;        // at a reset: the first since seeding, or since one failed

  // the current reset or step
  bool is_step;            // false in a reset
  bool is_action_float32;  // the reference would compute with this action in float32
  double reward;
  bool terminated;
  bool needs_data_reset;      // a warning was cleared, so the mjData must be reset afterwards
  struct sim_replay* replay;  // a family's own, while it recomputes a snapshot's outputs

  // the outputs that `report` has written so far
  double* outputs;              // the values of all outputs, end to end
  size_t num_values, capacity;  // `capacity` is 0 while the env opens: values are only counted
  shoal_field* fields;          // the layout's outputs while the env opens, and otherwise NULL
  size_t num_fields;
  size_t field_start;  // the index of the last field's first value
};

// Counts one attempt of a rejection loop, and fails the env after too many. The random state may be
// arbitrary bytes, with which such a loop might never end.
static inline void count_try(int* tries) {
  if (++*tries > 10000) shoal_mujoco_fail("no starting state was found in %d tries", *tries - 1);
}

// Returns whether any geoms touch in the pose that `start` has drawn so far. It is the condition of
// a rejection loop, and counts one attempt in `tries`.
static inline bool has_contacts(sim* s, int* tries) {
  count_try(tries);
  return s->has_contacts(s);
}

//----------------------------------------- derived arrays ----------------------------------------

// Returns one of the arrays in MUJOCO_DERIVED_ARRAYS. derived_if leaves it at zero unless
// `is_read`.
#define derived(s, name) read_derived(s, MJ_##name, true)
#define derived_if(s, name, is_read) read_derived(s, MJ_##name, is_read)

static inline const double* read_derived(const sim* s, mj_derived array, bool is_read) {
  if (s->reads && is_read) s->reads->arrays |= 1U << array;
  return s->a.derived[array] + s->lane_offset;
}

// Returns the values of the sensor with this id.
static inline const double* sensor_at(const sim* s, size_t id) {
  bool senses_force = s->a.sensor_needstage[id] == s->mj->STAGE_ACC;
  if (s->reads) s->reads->sensors[id] = true;
  if (s->reads) s->reads->senses_force |= senses_force;
  return derived_if(s, sensordata, !senses_force) + s->a.sensor_adr[id];
}

//------------------------------------------- outputs ---------------------------------------------

// As the first entry of a shape: the output has as many values as are then added to it.
enum { SIM_VECTOR = -1 };

// Adds an output to the layout. Call it only while the env opens, when `s->fields` is set.
void shoal_sim_begin(sim* s, shoal_field field);

// Starts a float64 vector in the observation. The add calls that follow fill it.
static inline void begin_vector(sim* s, const char* name) {
  if (s->fields) shoal_sim_begin(s, (shoal_field){name, SHOAL_FLOAT64, {SIM_VECTOR}});
}

// Appends a value to the current output.
static inline void add(sim* s, double value) {
  if (s->num_values < s->capacity) s->outputs[s->num_values] = value;
  s->num_values++;
}

// Appends values[first] to values[end - 1], or nothing if `end` is not above `first`.
static inline void add_range(sim* s, const double* values, size_t first, size_t end) {
  size_t count = end > first ? end - first : 0;
  size_t used = s->num_values;
  s->num_values = used + count;
  if (used + count > s->capacity) return;
  for (size_t i = 0; i < count; i++) s->outputs[used + i] = values[first + i];
}

static inline void put_vector(sim* s, const char* name, const double* values, size_t count) {
  begin_vector(s, name);
  add_range(s, values, 0, count);
}

static inline void put_scalar(sim* s, const char* name, double value) {
  if (s->fields) shoal_sim_begin(s, (shoal_field){name, SHOAL_FLOAT64});
  add(s, value);
}

// Writes a scalar info that is reported after a step, and not after a reset. An int64 one can only
// be 0 or 1.
static inline void put_step_info(sim* s, const char* name, shoal_dtype dtype, double value) {
  if (s->fields)
    shoal_sim_begin(s, (shoal_field){name, dtype, .is_info = true, .is_step_only = true});
  add(s, s->is_step ? value : 0);
}

//-------------------------------------------- names ----------------------------------------------

// Returns the id of a named object of the mjtObj type `kind`, or fails the env. `name` must be a
// string literal, as MuJoCo is asked only the first time that its address is seen.
static inline size_t id_of(const sim* s, int kind, const char* name) {
  uint64_t hash = ((uintptr_t)name + (uint64_t)kind) * 0x9e3779b97f4a7c15;
  sim_name* known = &s->names[hash >> (64 - SIM_NAME_BITS)];
  if (known->text == name && known->kind == kind) return (size_t)known->id;
  int id = s->mj->name2id(s->model, kind, name);
  if (id < 0) shoal_mujoco_fail("the model has nothing named '%s'", name);
  *known = (sim_name){name, kind, id};
  return (size_t)id;
}

static inline size_t body(const sim* s, const char* name) {
  return id_of(s, s->mj->OBJ_BODY, name);
}

// Returns a body's position in the world frame, in metres.
static inline const double* body_xpos(const sim* s, const char* name) {
  return derived(s, xpos) + 3 * body(s, name);
}

//------------------------------------- the functions of an env -----------------------------------

// The body of a task's `open`. The functions after it are the shoal_env callbacks of those names.
shoal_status shoal_sim_open(const sim_family* family, const sim_task* task,
                            const shoal_option* options, shoal_layout* layout, void** model,
                            shoal_error* error);
void shoal_sim_close(void* model);
void* shoal_sim_open_scratch(const void* model);
void shoal_sim_close_scratch(void* scratch);
void shoal_sim_seed(const shoal_data* data, size_t row, shoal_seed seed);
void shoal_sim_reset(const shoal_data* data, size_t row, const shoal_option* options);
void shoal_sim_step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io);
void shoal_sim_reset_group(const shoal_data* data, const size_t* rows, size_t count,
                           const shoal_option* options);
void shoal_sim_step_group(const shoal_data* data, const shoal_row_step_* steps, size_t count);
void shoal_sim_observe(const shoal_data* data, size_t first, size_t count, void* const* outputs);
void shoal_sim_get(const shoal_data* data, size_t row, size_t field, void* value);
void shoal_sim_set(const shoal_data* data, size_t row, const void* const* values);
shoal_status shoal_sim_check_set(const shoal_data* data, size_t row, const void* const* values,
                                 shoal_error* error);
void shoal_sim_get_array_param(const shoal_data* data, size_t row, size_t index, double* values);
void shoal_sim_render(const shoal_data* data, size_t row, uint8_t* rgb);
void shoal_sim_render_depth(const shoal_data* data, size_t row, float* depth);

// The names and numbers of axes of the model's arrays that a caller may give.
extern const shoal_field shoal_sim_params[];

// Initializes all of a task's shoal_env except `options` and `open`.
#define SIM_FUNCTIONS                                                                       \
  .reset = shoal_sim_reset, .step = shoal_sim_step, .observe = shoal_sim_observe,           \
  .seed = shoal_sim_seed, .close = shoal_sim_close, .open_scratch = shoal_sim_open_scratch, \
  .close_scratch = shoal_sim_close_scratch, .step_nanos = 20000, .can_fail = true,          \
  .takes_doubles_ = true, .step_group_ = shoal_sim_step_group,                              \
  .reset_group_ = shoal_sim_reset_group, .get = shoal_sim_get, .set = shoal_sim_set,        \
  .check_set = shoal_sim_check_set, .get_array_param_ = shoal_sim_get_array_param,          \
  .render = shoal_sim_render, .render_depth_ = shoal_sim_render_depth,                      \
  .layout.array_params_ = shoal_sim_params

#endif  // SHOAL_PHYSICS_SIM_SIM_H_
