#include "python/hosted_env.h"

#include <string.h>

#include "engine/model/descriptor.h"
#include "engine/model/host.h"
#include "python/callbacks.h"
#include "python/inputs.h"
#include "python/results.h"

#define CAPSULE_NAME "shoal.hosted_env"

enum { OUTPUTS_COLUMN, SEED_COLUMN };

// The seed that an env's next reset is to pass on.
typedef struct pending_seed {
  shoal_seed seed;
  uint64_t is_given;
} pending_seed;

typedef struct hosted_env {
  shoal_host host;  // first, as it is the model
  shoal_env env;
  shoal_array_spec outputs[SHOAL_MAX_OUTPUTS];
  shoal_array_spec actions[SHOAL_MAX_FIELDS];
  const char* players[SHOAL_MAX_PLAYERS];  // their names
  size_t row_bytes;                        // of the column that has every output in turn
  PyObject* arguments;                     // which hold the names and the bounds
  PyObject* object;                        // borrowed from those
  PyObject* step;                          // its method
} hosted_env;

static uint8_t* outputs_of(const shoal_data* data, size_t row) {
  return (uint8_t*)data->state[OUTPUTS_COLUMN] + row * ((const hosted_env*)data->model)->row_bytes;
}

static pending_seed* seed_of(const shoal_data* data, size_t row) {
  return (pending_seed*)data->state[SEED_COLUMN] + row;
}

//------------------------------------------- results ---------------------------------------------

static bool store_output(const shoal_array_spec* output, PyObject* value, uint8_t* to) {
  size_t bytes = shoal_array_bytes(output);
  if (value == Py_None) {
    memset(to, 0, bytes);
    return true;
  }
  PyArrayObject* array = (PyArrayObject*)PyArray_FROMANY(
      value, shoal_py_numpy_type(output->dtype), 0, 0, NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST);
  bool fits = array && (size_t)PyArray_NBYTES(array) == bytes;
  if (fits) memcpy(to, PyArray_DATA(array), bytes);
  if (array && !fits) PyErr_Format(PyExc_ValueError, "'%s' has the wrong size", output->name);
  Py_XDECREF((PyObject*)array);
  return fits;
}

// Stores one number or, with players, a sequence with one for each.
static bool store_reward(PyObject* reward, const shoal_transition* io) {
  if (io->num_players) {
    shoal_array_spec rewards = {"reward", SHOAL_FLOAT64, {(int32_t)io->num_players}};
    return store_output(&rewards, reward, (uint8_t*)io->reward);
  }
  *io->reward = PyFloat_AsDouble(reward);
  return *io->reward != -1 || !PyErr_Occurred();
}

// Takes in an `Outcome`, which may be NULL, and releases it. `io` has the row's own transition,
// whose reward is NULL for a reset.
static bool store(const shoal_data* data, size_t row, PyObject* outcome,
                  const shoal_transition* io) {
  const hosted_env* self = data->model;
  PyObject* outputs = NULL;
  PyObject* reward = NULL;
  int flags[3] = {0};
  bool ok =
      outcome &&
      PyArg_ParseTuple(outcome, "OOppp", &outputs, &reward, &flags[0], &flags[1], &flags[2]) &&
      (!io->reward || store_reward(reward, io));
  for (size_t i = 0; ok && outputs != Py_None && i < self->host.num_outputs; i++) {
    PyObject* value = PyList_GetItem(outputs, (Py_ssize_t)i);
    ok = value && store_output(&self->outputs[i], value,
                               outputs_of(data, row) + self->outputs[i].member_offset);
  }
  *io->terminated = (uint8_t)flags[0];
  *io->truncated = (uint8_t)flags[1];
  if (flags[2]) shoal_env_fail(data, row, "");
  Py_XDECREF(outcome);
  return ok;
}

static size_t count_rewards(const shoal_transition* io) {
  return io->num_players ? io->num_players : 1;
}

// Stores an outcome or, if there is an exception instead, what the host makes of that.
static void finish(const shoal_data* data, size_t row, PyObject* outcome, const char* method,
                   const shoal_transition* io) {
  if (store(data, row, outcome, io)) return;
  const hosted_env* self = data->model;
  outcome = PyObject_CallMethod(self->object, "fail", "nsN", (Py_ssize_t)row, method,
                                shoal_py_take_exception());
  if (store(data, row, outcome, io)) return;
  if (io->reward) memset(io->reward, 0, count_rewards(io) * sizeof *io->reward);
  *io->truncated = true;
  shoal_env_fail(data, row, "");
}

//--------------------------------------- the env's functions -------------------------------------

static void seed(const shoal_data* data, size_t row, shoal_seed given) {
  *seed_of(data, row) = (pending_seed){given, true};
}

// The seed stays pending until the reset is over, in case this process dies and another repeats it.
static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  const hosted_env* self = data->model;
  pending_seed* pending = seed_of(data, row);
  shoal_py_callback callback = shoal_py_enter_callback();
  PyObject* outcome =
      PyObject_CallMethod(self->object, "reset", "ni(KK)i", (Py_ssize_t)row, (int)pending->is_given,
                          (unsigned long long)pending->seed.low,
                          (unsigned long long)pending->seed.high, options->number != 0);
  shoal_transition ignored = {.terminated = &(uint8_t){0}, .truncated = &(uint8_t){0}};
  finish(data, row, outcome, "reset", &ignored);
  shoal_py_leave_callback(callback, NULL);
  *pending = (pending_seed){0};
}

// Returns a new array of one env's action, in the precision in which the caller gave it.
static PyObject* make_action(const hosted_env* self, const double* action, bool was_float32) {
  shoal_array_spec spec = self->host.action;
  spec.dtype = was_float32 && !spec.each_choices ? SHOAL_FLOAT32 : SHOAL_FLOAT64;
  void* to = NULL;
  PyObject* array = shoal_py_make_row(&spec, &to);
  for (size_t i = 0, count = array ? shoal_array_elements(&spec) : 0; i < count; i++) {
    if (spec.dtype == SHOAL_FLOAT32) {
      ((float*)to)[i] = (float)action[i];
    } else {
      ((double*)to)[i] = action[i];
    }
  }
  return array;
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  const hosted_env* self = data->model;
  for (size_t i = 0; i < count; i++) {
    shoal_py_callback callback = shoal_py_enter_callback();
    const void* given = (const uint8_t*)io->action + i * io->action_bytes;
    PyObject* action = make_action(self, given, io->was_float32_);
    PyObject* outcome =
        action ? PyObject_CallFunction(self->step, "nN", (Py_ssize_t)(first + i), action) : NULL;
    shoal_transition own = {.reward = io->reward + i * count_rewards(io),
                            .terminated = io->terminated + i,
                            .truncated = io->truncated + i,
                            .num_players = io->num_players};
    finish(data, first + i, outcome, "step", &own);
    shoal_py_leave_callback(callback, NULL);
  }
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const hosted_env* self = data->model;
  for (size_t i = 0; i < self->host.num_outputs; i++) {
    size_t bytes = self->outputs[i].member_bytes;
    for (size_t row = 0; row < count; row++) {
      memcpy((uint8_t*)outputs[i] + row * bytes,
             outputs_of(data, first + row) + self->outputs[i].member_offset, bytes);
    }
  }
}

static const char* name_player(const void* model, size_t player) {
  return ((const hosted_env*)model)->players[player];
}

static void call(const shoal_data* data, size_t row) {
  const hosted_env* self = data->model;
  shoal_py_callback callback = shoal_py_enter_callback();
  Py_XDECREF(PyObject_CallMethod(self->object, "call", "n", (Py_ssize_t)row));
  shoal_py_leave_callback(callback, NULL);
}

static void explain(const shoal_host* host, size_t row, bool is_dropped, shoal_error* cause) {
  shoal_py_callback callback = shoal_py_enter_callback();
  PyObject* text = PyObject_CallMethod(((const hosted_env*)host)->object, "explain", "ni",
                                       (Py_ssize_t)row, is_dropped);
  if (text) shoal_py_read_cause(text, cause);
  Py_XDECREF(text);
  shoal_py_leave_callback(callback, cause);
}

//----------------------------------------- declaration -------------------------------------------

// Borrows the memory of an array with a value for each element, or of None.
static bool read_each(PyObject* given, int type, size_t count, const void** values) {
  PyArrayObject* array = (PyArrayObject*)given;
  if (given == Py_None) return true;
  if (PyArray_Check(given) && PyArray_TYPE(array) == type && PyArray_ISCARRAY_RO(array) &&
      (size_t)PyArray_SIZE(array) == count) {
    *values = PyArray_DATA(array);
    return true;
  }
  PyErr_SetString(PyExc_TypeError, "an array's bounds must have a value for each element");
  return false;
}

// Reads an `ArraySpec`. Its example has the dtype and the shape.
static bool read_spec(PyObject* given, shoal_array_spec* spec) {
  PyArrayObject* example = NULL;
  PyObject* each[4];
  int flags[3];
  if (!PyArg_ParseTuple(given, "sO!(dd)OOOOppp", &spec->name, &PyArray_Type, &example,
                        &spec->range[0], &spec->range[1], &each[0], &each[1], &each[2], &each[3],
                        &flags[0], &flags[1], &flags[2])) {
    return false;
  }
  if (PyArray_NDIM(example) > SHOAL_MAX_ARRAY_RANK || PyArray_NBYTES(example) > INT32_MAX) {
    PyErr_Format(PyExc_ValueError, "'%s' must have at most %d axes, and under 2 GiB", spec->name,
                 SHOAL_MAX_ARRAY_RANK);
    return false;
  }
  spec->dtype = shoal_py_dtype_of(example);
  for (int axis = 0; axis < PyArray_NDIM(example); axis++) {
    int32_t length = (int32_t)PyArray_DIM(example, axis);
    spec->shape[axis] = length ? length : SHOAL_EMPTY_AXIS_;
  }
  spec->is_binary = flags[0];
  spec->is_text = flags[1];
  spec->is_info = flags[2];
  spec->is_converted = spec->keeps_order = true;
  size_t count = shoal_array_elements(spec);
  return read_each(each[0], NPY_FLOAT64, count, (const void**)&spec->low) &&
         read_each(each[1], NPY_FLOAT64, count, (const void**)&spec->high) &&
         read_each(each[2], NPY_INT32, count, (const void**)&spec->each_choices) &&
         read_each(each[3], NPY_FLOAT64, count, (const void**)&spec->starts);
}

static bool read_specs(const char* kind, PyObject* tuple, size_t most, shoal_array_spec* specs,
                       size_t* count) {
  *count = (size_t)PyTuple_Size(tuple);
  if (*count > most)
    PyErr_Format(PyExc_ValueError, "%s can have %zu arrays at most, not %zu", kind, most, *count);
  for (size_t i = 0; !PyErr_Occurred() && i < *count; i++)
    read_spec(PyTuple_GetItem(tuple, (Py_ssize_t)i), &specs[i]);
  return !PyErr_Occurred();
}

// Borrows the players' names from a tuple, which is empty if the env has one reward.
static bool read_players(PyObject* names, hosted_env* self) {
  Py_ssize_t count = PyTuple_Size(names);
  if (count > SHOAL_MAX_PLAYERS) {
    PyErr_Format(PyExc_ValueError, "an env can have %d players at most, not %zd", SHOAL_MAX_PLAYERS,
                 count);
    return false;
  }
  for (Py_ssize_t i = 0; i < count; i++) {
    self->players[i] = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(names, i), NULL);
    if (!self->players[i]) return false;
  }
  self->env.layout.num_players = (int32_t)count;
  return true;
}

static bool declare(hosted_env* self) {
  for (shoal_array_spec* output = self->outputs; output < self->outputs + self->host.num_outputs;
       output++) {
    output->member_offset = self->row_bytes;
    output->member_bytes = shoal_array_bytes(output);
    self->row_bytes += output->member_bytes;
  }
  if (self->row_bytes > INT32_MAX) {
    PyErr_SetString(PyExc_ValueError, "one env's observation must be under 2 GiB");
    return false;
  }
  self->host.outputs = self->outputs;
  self->host.actions = self->actions;
  self->host.call = call;
  self->host.explain = explain;

  shoal_env* env = &self->env;
  env->layout.state[OUTPUTS_COLUMN] =
      (shoal_field){"outputs", SHOAL_UINT8, {(int32_t)self->row_bytes}};
  env->layout.state[SEED_COLUMN] =
      (shoal_field){"seed", SHOAL_UINT64, {sizeof(pending_seed) / sizeof(uint64_t)}};
  env->reset_options[0] = (shoal_option_spec){"_has_options", .high = 1, .whole = true};
  env->reset = reset;
  env->step = step;
  env->observe = observe;
  env->seed = seed;
  env->name_player = name_player;
  env->can_fail = env->takes_doubles_ = true;
  env->host_ = &self->host;
  return true;
}

static void destroy(PyObject* capsule) {
  hosted_env* self = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
  Py_XDECREF(self->step);
  Py_XDECREF(self->arguments);
  PyMem_Free(self);
}

PyObject* shoal_py_host_env(PyObject* Py_UNUSED(module), PyObject* arguments) {
  hosted_env* self = PyMem_Calloc(1, sizeof *self);
  PyObject* capsule = self ? PyCapsule_New(self, CAPSULE_NAME, destroy) : PyErr_NoMemory();
  if (!capsule) {
    PyMem_Free(self);
    return NULL;
  }
  self->arguments = Py_NewRef(arguments);
  unsigned long long hash = 0;
  PyObject* outputs = NULL;
  PyObject* action = NULL;
  PyObject* actions = NULL;
  PyObject* players = NULL;
  bool ok =
      PyArg_ParseTuple(arguments, "OsiKO!O!O!O!", &self->object, &self->env.name,
                       &self->env.max_episode_steps, &hash, &PyTuple_Type, &outputs, &PyTuple_Type,
                       &action, &PyTuple_Type, &actions, &PyTuple_Type, &players) &&
      read_specs("an observation", outputs, SHOAL_MAX_OUTPUTS, self->outputs,
                 &self->host.num_outputs) &&
      read_specs("an action", actions, SHOAL_MAX_FIELDS, self->actions, &self->host.num_actions) &&
      read_spec(action, &self->host.action) && read_players(players, self) && declare(self) &&
      (self->step = PyObject_GetAttrString(self->object, "step"));
  self->env.layout.model_hash = hash;
  return shoal_py_finish(ok, capsule);
}

const shoal_env* shoal_py_hosted_env(PyObject* capsule) {
  hosted_env* self = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
  return self ? &self->env : NULL;
}
