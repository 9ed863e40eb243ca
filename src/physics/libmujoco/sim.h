// What a MuJoCo task is, and the simulation that it works on.
//
// A thread has one mjData. An env's state is loaded into it for a reset or a step, and saved with
// its outputs afterwards. Whatever a task calls here may end that early, and the env then fails.

#ifndef SHOAL_PHYSICS_LIBMUJOCO_SIM_H_
#define SHOAL_PHYSICS_LIBMUJOCO_SIM_H_

#include <math.h>

#include "base/legacy_random.h"
#include "physics/libmujoco/guard.h"
#include "shoal/env.h"

// Every such env's options start with these. Python fills the first two.
enum { SIM_DESCRIPTION, SIM_IDENTITY, SIM_FOR_ENVPOOL, SIM_FRAME_SKIP, SIM_OWN_OPTIONS };
// clang-format off
#define SIM_OPTIONS(frame_skip)                                                   \
  {"_description", .is_text = true}, {"_identity"}, {"_envpool", 0, .high = 1, .whole = true}, \
  {"frame_skip", frame_skip, 1, 10000, .whole = true}
// clang-format on

enum { SIM_MEMORY = 2, SIM_MAX_EDITS = 3 };

typedef struct sim sim;

// The physics of a family of tasks.
typedef struct sim_family {
  void (*reset)(sim* s);
  void (*step)(sim* s);  // the controls are set
  bool draws_legacy;     // from NumPy's RandomState, and not from its Generator
  bool copies_model;     // each thread needs its own
  bool has_float32_actions;
  bool reports_discount;
} sim_family;

typedef struct sim_task {
  // Sets the first state of an episode.
  void (*start)(sim* s);

  // Puts every output, in the same order each time. After a step, it also sets the reward and
  // whether the episode has ended.
  void (*report)(sim* s);

  // The model's arrays that `start` changes, which are then part of each env's state.
  const char* edits[SIM_MAX_EDITS];
} sim_task;

struct sim {
  const mj_binding* mj;
  mj_model* model;
  mj_data* data;
  mj_arrays a;
  size_t nq, nv, nu;
  const sim_task* task;
  const shoal_option* options;
  int frame_skip;
  bool for_envpool;
  bool has_float32_actions;

  // this env
  shoal_random* random;
  shoal_legacy_random* legacy;
  double memory[SIM_MEMORY];  // for `report` to keep until the next step
  bool is_first_episode;      // since it was seeded

  // this call
  bool is_step;
  double reward;
  bool terminated;
  bool is_spoilt;  // a warning was forgiven, so the mjData must be reset afterwards

  // the outputs so far; while the env opens, they are only counted in the layout
  double* outputs;
  size_t num_values, room;
  shoal_field* fields;
  size_t num_fields;
  size_t field_start;
};

// Ends a search for a starting state that has gone on too long. Any bytes may be a random stream.
static inline void count_try(int* tries) {
  if (++*tries > 10000) shoal_mujoco_give_up("no starting state was found in %d tries", *tries - 1);
}

// Does mj_forward. Unlike mj_step, that does not check the state, and can crash on a NaN.
void shoal_sim_forward(sim* s);

static inline void shoal_sim_advance(sim* s, int physics_steps) {
  for (int i = 0; i < physics_steps; i++) {
    s->mj->step(s->model, s->data);
    shoal_mujoco_heed_warnings();
  }
}

//------------------------------------------- outputs ---------------------------------------------

// Starts an output. If its shape is {SIM_VECTOR}, it has as many values as are then added.
enum { SIM_VECTOR = -1 };
void shoal_sim_begin(sim* s, shoal_field field);

static inline void begin_vector(sim* s, const char* name) {
  if (s->fields) shoal_sim_begin(s, (shoal_field){name, SHOAL_FLOAT64, {SIM_VECTOR}});
}

static inline void add(sim* s, double value) {
  if (s->num_values < s->room) s->outputs[s->num_values] = value;
  s->num_values++;
}

// Adds values `first` to before `end`, if there are any.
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

// Puts an info that only a step has.
static inline void put_step_info(sim* s, const char* name, shoal_dtype dtype, double value) {
  if (s->fields)
    shoal_sim_begin(s, (shoal_field){name, dtype, .is_info = true, .is_step_only = true});
  add(s, s->is_step ? value : 0);
}

//-------------------------------------------- names ----------------------------------------------

static inline size_t id_of(const sim* s, int kind, const char* name) {
  int id = s->mj->name2id(s->model, kind, name);
  if (id < 0) shoal_mujoco_give_up("the model has nothing named '%s'", name);
  return (size_t)id;
}

static inline size_t body(const sim* s, const char* name) {
  return id_of(s, s->mj->OBJ_BODY, name);
}

static inline const double* body_xpos(const sim* s, const char* name) {
  return s->a.xpos + 3 * body(s, name);
}

//------------------------------------- the functions of an env -----------------------------------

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

// All of a shoal_env but its options and `open`.
#define SIM_FUNCTIONS                                                                       \
  .reset = shoal_sim_reset, .step = shoal_sim_step, .observe = shoal_sim_observe,           \
  .seed = shoal_sim_seed, .close = shoal_sim_close, .open_scratch = shoal_sim_open_scratch, \
  .close_scratch = shoal_sim_close_scratch, .step_nanos = 20000, .can_fail = true

#endif  // SHOAL_PHYSICS_LIBMUJOCO_SIM_H_
