#include "python/results.h"

#include <string.h>

#include "engine/model/array_spec.h"
#include "python/inputs.h"

static const int numpy_types[] = {
    [SHOAL_BOOL] = NPY_BOOL,       [SHOAL_INT8] = NPY_INT8,      [SHOAL_UINT8] = NPY_UINT8,
    [SHOAL_INT16] = NPY_INT16,     [SHOAL_UINT16] = NPY_UINT16,  [SHOAL_INT32] = NPY_INT32,
    [SHOAL_UINT32] = NPY_UINT32,   [SHOAL_INT64] = NPY_INT64,    [SHOAL_UINT64] = NPY_UINT64,
    [SHOAL_FLOAT32] = NPY_FLOAT32, [SHOAL_FLOAT64] = NPY_FLOAT64};

static bool intern(PyObject** key, const char* name) {
  *key = PyUnicode_InternFromString(name);
  return *key != NULL;
}

bool shoal_py_make_keys(const shoal_batch* batch, shoal_py_keys* keys) {
  for (size_t i = 0; i < batch->table.num_outputs; i++) {
    const shoal_array_spec* output = &batch->table.outputs[i];
    if (!intern(&keys->outputs[i], output->name)) return false;
    keys->has_info |= output->is_info;
    keys->has_step_only_info |= output->is_step_only;
    keys->obs_is_dict |= !output->is_info && strcmp(output->name, "obs") != 0;
  }
  for (size_t i = 0; i < batch->table.num_step_columns; i++) {
    const char* name = batch->table.step_columns[i].name;
    const char* slash = strchr(name, '/');
    if (slash) keys->step_groups[i] = PyUnicode_FromStringAndSize(name, slash - name);
    if (slash && !keys->step_groups[i]) return false;
    if (!intern(&keys->step_columns[i], slash ? slash + 1 : name)) return false;
  }
  return intern(&keys->obs, "obs") && intern(&keys->elapsed_step, "elapsed_step") &&
         intern(&keys->env_id, "env_id") && intern(&keys->final_obs, "final_obs") &&
         intern(&keys->final_info, "final_info");
}

void shoal_py_release_keys(shoal_py_keys* keys) {
  for (size_t i = 0; i < SHOAL_MAX_OUTPUTS; i++) Py_XDECREF(keys->outputs[i]);
  for (size_t i = 0; i < SHOAL_MAX_STEP_COLUMNS; i++) {
    Py_XDECREF(keys->step_columns[i]);
    Py_XDECREF(keys->step_groups[i]);
  }
  Py_XDECREF(keys->obs);
  Py_XDECREF(keys->elapsed_step);
  Py_XDECREF(keys->env_id);
  Py_XDECREF(keys->final_obs);
  Py_XDECREF(keys->final_info);
  Py_XDECREF(keys->arrange);
}

static PyObject* make_array(const shoal_array_spec* field, size_t rows, bool has_env_axis,
                            shoal_py_spares* spares, void** data) {
  npy_intp dims[1 + SHOAL_MAX_ARRAY_RANK] = {(npy_intp)rows};
  for (int axis = 0; axis < SHOAL_MAX_ARRAY_RANK; axis++)
    dims[1 + axis] = shoal_axis_length(field->shape[axis]);
  size_t bytes = rows * shoal_array_elements(field) * shoal_dtype_size(field->dtype);
  PyObject* array =
      shoal_py_spares_make_array(spares, has_env_axis + shoal_array_rank(field),
                                 dims + !has_env_axis, numpy_types[field->dtype], bytes);
  *data = array ? PyArray_DATA((PyArrayObject*)array) : NULL;
  return array;
}

PyObject* shoal_py_make_array(const shoal_array_spec* field, size_t rows, void** data) {
  return make_array(field, rows, true, NULL, data);
}

PyObject* shoal_py_make_row(const shoal_array_spec* field, void** data) {
  return make_array(field, 1, false, NULL, data);
}

int shoal_py_numpy_type(shoal_dtype dtype) {
  return numpy_types[dtype];
}

// The caller's own arrays, borrowed: the reward, the flags, and then one for each output. NULL
// stands for an array that is to be new.
typedef struct given_arrays {
  PyArrayObject* arrays[SHOAL_FIRST_ADDED + SHOAL_MAX_OUTPUTS];
} given_arrays;

static PyArrayObject* array_at(PyObject* dict, PyObject* key) {
  PyObject* value = dict && PyDict_Check(dict) ? PyDict_GetItem(dict, key) : NULL;
  return value && PyArray_Check(value) ? (PyArrayObject*)value : NULL;
}

static void read_out(const shoal_batch* batch, const shoal_py_keys* keys, PyObject* out,
                     given_arrays* given) {
  for (size_t i = 0; i < SHOAL_FIRST_ADDED; i++) {
    given->arrays[i] = array_at(out, keys->step_columns[i]);
  }
  PyObject* obs = PyDict_GetItem(out, keys->obs);
  for (size_t i = 0; i < batch->table.num_outputs; i++) {
    bool is_info = batch->table.outputs[i].is_info;
    given->arrays[SHOAL_FIRST_ADDED + i] = is_info ? NULL : array_at(obs, keys->outputs[i]);
  }
}

// Builds nested results. After a failure every further step does nothing, so none needs a check.
typedef struct builder {
  const shoal_batch* batch;
  const shoal_py_keys* keys;
  shoal_py_spares* spares;
  size_t rows;
  bool has_env_axis;
  const given_arrays* given;  // or NULL
  bool failed;
} builder;

// Returns `made`, and marks the builder as failed if it is NULL.
static PyObject* check_made(builder* build, PyObject* made) {
  build->failed |= !made;
  return made;
}

static PyObject* new_dict(builder* build) {
  return build->failed ? NULL : check_made(build, PyDict_New());
}

static PyObject* new_array(builder* build, const shoal_array_spec* field, void** data) {
  *data = NULL;
  if (build->failed) return NULL;
  return check_made(build,
                    make_array(field, build->rows, build->has_env_axis, build->spares, data));
}

static bool overlap(PyArrayObject* one, PyArrayObject* other) {
  uintptr_t starts[] = {(uintptr_t)PyArray_DATA(one), (uintptr_t)PyArray_DATA(other)};
  return starts[0] < starts[1] + (size_t)PyArray_NBYTES(other) &&
         starts[1] < starts[0] + (size_t)PyArray_NBYTES(one);
}

// Returns what is wrong with one of the caller's arrays, or NULL.
static const char* find_flaw(const builder* build, Py_ssize_t index,
                             const shoal_array_spec* field) {
  PyArrayObject* array = build->given->arrays[index];
  int64_t dims[NPY_MAXDIMS];
  int rank = shoal_py_read_dims((PyObject*)array, dims);
  if (!PyArray_EquivTypenums(PyArray_TYPE(array), numpy_types[field->dtype]) ||
      !shoal_array_matches(field, build->rows, rank, dims)) {
    return "must have the dtype and the shape of what the call returns";
  }
  if (!PyArray_ISCARRAY(array)) return "must be writable, contiguous and aligned";
  for (Py_ssize_t i = 0; i < index; i++) {
    PyArrayObject* other = build->given->arrays[i];
    if (other && overlap(array, other)) return "overlaps another";
  }
  return NULL;
}

// Returns the caller's own array number `index`, or else a new one.
static PyObject* choose_array(builder* build, Py_ssize_t index, const shoal_array_spec* field,
                              void** data) {
  bool is_given = build->given && build->given->arrays[index];
  if (build->failed || !is_given) return new_array(build, field, data);
  const char* flaw = find_flaw(build, index, field);
  PyObject* array =
      flaw ? PyErr_Format(PyExc_ValueError, "out's array for %s, %s with %zu rows of size %zu, %s",
                          field->name, shoal_dtype_name(field->dtype), build->rows,
                          shoal_array_elements(field), flaw)
           : Py_NewRef((PyObject*)build->given->arrays[index]);
  *data = array ? PyArray_DATA((PyArrayObject*)array) : NULL;
  return check_made(build, array);
}

// These two steal the reference to `value`.
static void put_key(builder* build, PyObject* dict, PyObject* key, PyObject* value) {
  if (!build->failed) build->failed = PyDict_SetItem(dict, key, value) < 0;
  Py_XDECREF(value);
}

static void put_item(PyObject* tuple, Py_ssize_t index, PyObject* value) {
  if (value) PyTuple_SetItem(tuple, index, value);
}

static int32_t* put_counter(builder* build, PyObject* info, PyObject* key) {
  void* data = NULL;
  put_key(build, info, key, new_array(build, &(shoal_array_spec){.dtype = SHOAL_INT32}, &data));
  return data;
}

// Returns the observation, and puts the other outputs in `info`.
static PyObject* new_outputs(builder* build, PyObject* info, void** arrays) {
  PyObject* obs = build->keys->obs_is_dict ? new_dict(build) : NULL;
  for (size_t i = 0; i < build->batch->table.num_outputs; i++) {
    const shoal_array_spec* field = &build->batch->table.outputs[i];
    PyObject* array = choose_array(build, SHOAL_FIRST_ADDED + (Py_ssize_t)i, field, &arrays[i]);
    if (field->is_info || build->keys->obs_is_dict) {
      put_key(build, field->is_info ? info : obs, build->keys->outputs[i], array);
    } else {
      obs = array;
    }
  }
  if (build->failed || !build->keys->arrange) return obs;
  PyObject* arranged =
      check_made(build, PyObject_CallFunctionObjArgs(build->keys->arrange, obs, NULL));
  Py_XDECREF(obs);
  return arranged;
}

// Returns the dict in `info` that has the name `group`, which it adds if need be.
static PyObject* group_of(builder* build, PyObject* info, PyObject* group) {
  if (!build->failed && !PyDict_GetItem(info, group)) put_key(build, info, group, new_dict(build));
  return build->failed ? NULL : PyDict_GetItem(info, group);
}

// Puts the reward and the flags in a step's tuple, after the observation, and the added columns in
// its info.
static void put_step_columns(builder* build, PyObject* tuple, PyObject* info, bool is_gymnasium,
                             shoal_timestep_arrays* results) {
  const shoal_timestep_table* table = &build->batch->table;
  for (size_t i = 0; i < table->num_step_columns; i++) {
    shoal_array_spec column = table->step_columns[i];
    if (i == SHOAL_REWARD && !is_gymnasium) column.dtype = SHOAL_FLOAT32;
    void* data = NULL;
    if (column.is_info) {
      PyObject* group = build->keys->step_groups[i];
      PyObject* dict = group ? group_of(build, info, group) : info;
      put_key(build, dict, build->keys->step_columns[i], new_array(build, &column, &data));
    } else {
      put_item(tuple, 1 + (Py_ssize_t)i, choose_array(build, (Py_ssize_t)i, &column, &data));
    }
    shoal_timestep_bind(results, i, column.dtype, data);
  }
}

static void put_step(builder* build, PyObject* tuple, PyObject* info, bool is_gymnasium,
                     shoal_timestep_arrays* results) {
  shoal_timestep* out = &results->out;
  put_step_columns(build, tuple, info, is_gymnasium, results);
  if (build->batch->spec.autoreset == SHOAL_SAME_STEP) {
    const shoal_py_keys* keys = build->keys;
    build->given = NULL;
    bool has_final_info = keys->has_info || !is_gymnasium;
    PyObject* final_info = has_final_info ? new_dict(build) : NULL;
    if (!is_gymnasium) out->final_elapsed_ = put_counter(build, final_info, keys->elapsed_step);
    put_key(build, info, keys->final_obs, new_outputs(build, final_info, results->final_outputs));
    if (has_final_info) put_key(build, info, keys->final_info, final_info);
    out->final_outputs = results->final_outputs;
  }
}

PyObject* shoal_py_make_results(const shoal_batch* batch, const shoal_py_keys* keys,
                                shoal_py_spares* spares, shoal_py_form form,
                                shoal_timestep_arrays* results) {
  Py_ssize_t size = form.is_step ? 5 : 2;
  PyObject* tuple = PyTuple_New(size);
  if (!tuple) return NULL;

  builder build = {batch, keys, spares, form.rows,
                   form.interface != SHOAL_PY_ONE_ENV || form.rows != 1};
  given_arrays given;
  if (form.out && form.out != Py_None && PyDict_Check(form.out)) {
    read_out(batch, keys, form.out, &given);
    build.given = &given;
  }
  bool is_pool = form.interface == SHOAL_PY_POOL;
  bool is_gymnasium = form.interface == SHOAL_PY_GYMNASIUM;
  results->out = (shoal_timestep){.outputs = results->outputs};
  PyObject* info = new_dict(&build);
  put_item(tuple, size - 1, info);
  if (is_pool) results->out.env_id = put_counter(&build, info, keys->env_id);
  if (is_pool || (is_gymnasium && keys->has_step_only_info)) {
    results->out.elapsed_step = put_counter(&build, info, keys->elapsed_step);
  }
  put_item(tuple, 0, new_outputs(&build, info, results->outputs));
  if (form.is_step) put_step(&build, tuple, info, is_gymnasium, results);

  if (build.failed) Py_CLEAR(tuple);
  return tuple;
}
