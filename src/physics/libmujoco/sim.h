// The layer between a MuJoCo task and the engine: it turns a task's two functions into a shoal_env.
//
// A task (sim_task) has `start`, which draws an initial state, and `report`, which computes the
// observation, reward and info from the current state. Its family (sim_family: Gymnasium or
// dm_control) says how the physics is reset and stepped.
//
// Each thread has one `sim`, with one mjData, for all the envs that it steps. An env's own state is
// plain data in the pool's columns: what mj_getState gives, and the env's last outputs. A step
// loads that state into the mjData, advances the physics, calls `report`, and saves the result.
// Observing only copies the saved outputs. With EnvPool's frame_stack, several of each observation
// are saved, the oldest first.
//
// A task does not declare its outputs. `report` runs once while the env opens, and the begin_ and
// put_ calls that it makes then become the layout.
//
// All task code runs inside a guard (guard.h), so any call may leave it by longjmp. The env then
// fails: a step is truncated, and saves nothing.

#ifndef SHOAL_PHYSICS_LIBMUJOCO_SIM_H_
#define SHOAL_PHYSICS_LIBMUJOCO_SIM_H_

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
  SIM_FRAME_STACK,
  SIM_OWN_OPTIONS
};
// clang-format off
#define SIM_OPTIONS(frame_skip)                                                   \
  {"_description", .is_text = true}, {"_identity"},                               \
  {"_envpool", 0, .high = 1, .whole = true, .must_match = true},                  \
  {"frame_skip", frame_skip, 1, 10000, .whole = true},                            \
  {"_frame_stack_", 1, 1, 1024, .whole = true, .must_match = true, .is_added_ = true}
// clang-format on

// The lengths of sim.memory and of sim_task.edits.
enum { SIM_MEMORY = 2, SIM_MAX_EDITS = 3 };

typedef struct sim sim;

// What the tasks of one reference library share.
typedef struct sim_family {
  void (*reset)(sim* s);     // resets the mjData, and calls the task's `start`
  void (*step)(sim* s);      // advances the physics; ctrl already holds the action
  bool uses_random_state;    // draws from NumPy's legacy RandomState, not its Generator
  bool copies_model;         // tasks write to the mjModel, so each thread has a copy
  bool has_float32_actions;  // otherwise float64, as they always are for EnvPool
  bool reports_discount;     // adds info["discount"], except for EnvPool
} sim_family;

typedef struct sim_task {
  // Draws the initial state of an episode.
  void (*start)(sim* s);

  // Writes every output, in the same order on each call, and sets `reward` and `terminated`. It
  // runs after a reset too, when those two are ignored.
  void (*report)(sim* s);

  // The names of the mjModel arrays that `start` writes to. Each becomes a state column, because
  // every env needs its own values.
  const char* edits[SIM_MAX_EDITS];
} sim_task;

// One thread's simulation, with the env that is loaded into it.
struct sim {
  const mj_binding* mj;
  mj_model* model;
  mj_data* data;
  mj_arrays a;        // the arrays of `model` and `data`
  size_t nq, nv, nu;  // the lengths of qpos, qvel and ctrl
  const sim_task* task;
  const shoal_option* options;
  int frame_skip;            // physics steps per env step
  bool for_envpool;          // use EnvPool's outputs and dtypes
  bool has_float32_actions;  // in its action space

  // the loaded env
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

// Checks qpos and qvel, and calls mj_forward. Unlike mj_step, that makes no check of its own, and
// can crash on a NaN.
void shoal_sim_forward(sim* s);

// Calls mj_step that many times, and fails the env at the first warning.
static inline void shoal_sim_advance(sim* s, int physics_steps) {
  for (int i = 0; i < physics_steps; i++) {
    s->mj->step(s->model, s->data);
    shoal_mujoco_fail_if_warned();
  }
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
  for (size_t i = first; i < end; i++) add(s, values[i]);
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

// Returns the id of a named object of the mjtObj type `kind`, or fails the env.
static inline size_t id_of(const sim* s, int kind, const char* name) {
  int id = s->mj->name2id(s->model, kind, name);
  if (id < 0) shoal_mujoco_fail("the model has nothing named '%s'", name);
  return (size_t)id;
}

static inline size_t body(const sim* s, const char* name) {
  return id_of(s, s->mj->OBJ_BODY, name);
}

// Returns a body's position in the world frame, in metres.
static inline const double* body_xpos(const sim* s, const char* name) {
  return s->a.xpos + 3 * body(s, name);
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
void shoal_sim_observe(const shoal_data* data, size_t first, size_t count, void* const* outputs);

// Initializes all of a task's shoal_env except `options` and `open`.
#define SIM_FUNCTIONS                                                                       \
  .reset = shoal_sim_reset, .step = shoal_sim_step, .observe = shoal_sim_observe,           \
  .seed = shoal_sim_seed, .close = shoal_sim_close, .open_scratch = shoal_sim_open_scratch, \
  .close_scratch = shoal_sim_close_scratch, .step_nanos = 20000, .can_fail = true,          \
  .takes_doubles_ = true

#endif  // SHOAL_PHYSICS_LIBMUJOCO_SIM_H_
