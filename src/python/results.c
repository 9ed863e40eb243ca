#include "python/results.h"

#include <string.h>

#include "engine/model/array_spec.h"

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
  for (size_t i = 0; i < batch->descriptor.num_outputs; i++) {
    const shoal_array_spec* output = &batch->descriptor.outputs[i];
    if (!intern(&keys->outputs[i], output->name)) return false;
    keys->has_info |= output->is_info;
    keys->has_step_only_info |= output->is_step_only;
    keys->obs_is_dict |= !output->is_info && strcmp(output->name, "obs") != 0;
  }
  return intern(&keys->elapsed_step, "elapsed_step") && intern(&keys->env_id, "env_id") &&
         intern(&keys->final_obs, "final_obs") && intern(&keys->final_info, "final_info");
}

void shoal_py_release_keys(shoal_py_keys* keys) {
  for (size_t i = 0; i < SHOAL_MAX_OUTPUTS; i++) Py_XDECREF(keys->outputs[i]);
  Py_XDECREF(keys->elapsed_step);
  Py_XDECREF(keys->env_id);
  Py_XDECREF(keys->final_obs);
  Py_XDECREF(keys->final_info);
  Py_XDECREF(keys->arrange);
}

PyObject* shoal_py_make_array(const shoal_array_spec* field, size_t rows, void** data) {
  npy_intp dims[1 + SHOAL_MAX_ARRAY_RANK] = {(npy_intp)rows};
  for (int axis = 0; axis < SHOAL_MAX_ARRAY_RANK; axis++) dims[1 + axis] = field->shape[axis];
  PyObject* array = PyArray_SimpleNew(1 + shoal_array_rank(field), dims, numpy_types[field->dtype]);
  *data = array ? PyArray_DATA((PyArrayObject*)array) : NULL;
  return array;
}

// Builds nested results. After a failure every further step does nothing, so none needs a check.
typedef struct builder {
  const shoal_batch* batch;
  const shoal_py_keys* keys;
  size_t rows;
  PyObject* given;
  bool failed;
} builder;

enum { GIVEN_BEFORE_OBS = 3 };

static PyObject* note(builder* build, PyObject* made) {
  build->failed |= !made;
  return made;
}

static PyObject* new_dict(builder* build) {
  return build->failed ? NULL : note(build, PyDict_New());
}

static PyObject* new_array(builder* build, const shoal_array_spec* field, void** data) {
  *data = NULL;
  return build->failed ? NULL : note(build, shoal_py_make_array(field, build->rows, data));
}

static bool overlap(PyArrayObject* one, PyArrayObject* other) {
  uintptr_t starts[] = {(uintptr_t)PyArray_DATA(one), (uintptr_t)PyArray_DATA(other)};
  return starts[0] < starts[1] + (size_t)PyArray_NBYTES(other) &&
         starts[1] < starts[0] + (size_t)PyArray_NBYTES(one);
}

// Returns what is wrong with one of the caller's arrays, or NULL.
static const char* find_flaw(const builder* build, Py_ssize_t index,
                             const shoal_array_spec* field) {
  PyArrayObject* array = (PyArrayObject*)PyTuple_GetItem(build->given, index);
  int64_t dims[NPY_MAXDIMS];
  for (int axis = 0; axis < PyArray_NDIM(array); axis++) dims[axis] = PyArray_DIM(array, axis);
  if (!PyArray_EquivTypenums(PyArray_TYPE(array), numpy_types[field->dtype]) ||
      !shoal_array_matches(field, build->rows, PyArray_NDIM(array), dims)) {
    return "must have the dtype and the shape of what the call returns";
  }
  if (!PyArray_ISCARRAY(array)) return "must be writable, contiguous and aligned";
  for (Py_ssize_t i = 0; i < index; i++) {
    PyObject* other = PyTuple_GetItem(build->given, i);
    if (PyArray_Check(other) && overlap(array, (PyArrayObject*)other)) return "overlaps another";
  }
  return NULL;
}

// Returns the caller's own array number `index`, or else a new one.
static PyObject* choose_array(builder* build, Py_ssize_t index, const shoal_array_spec* field,
                              void** data) {
  bool is_given = build->given && index < PyTuple_Size(build->given) &&
                  PyArray_Check(PyTuple_GetItem(build->given, index));
  if (build->failed || !is_given) return new_array(build, field, data);
  const char* flaw = find_flaw(build, index, field);
  PyObject* array =
      flaw ? PyErr_Format(PyExc_ValueError, "out's array for %s, %s with %zu rows, %s", field->name,
                          shoal_dtype_name(field->dtype), build->rows, flaw)
           : Py_NewRef(PyTuple_GetItem(build->given, index));
  *data = array ? PyArray_DATA((PyArrayObject*)array) : NULL;
  return note(build, array);
}

// Both of these take over `value`.
static void put_key(builder* build, PyObject* dict, PyObject* key, PyObject* value) {
  if (!build->failed) build->failed = PyDict_SetItem(dict, key, value) < 0;
  Py_XDECREF(value);
}

static void put_item(PyObject* tuple, Py_ssize_t index, PyObject* value) {
  if (value) PyTuple_SetItem(tuple, index, value);
}

static void* put_column_item(builder* build, PyObject* tuple, Py_ssize_t index, shoal_dtype dtype) {
  static const char* const names[] = {"reward", "terminated", "truncated"};
  void* data = NULL;
  shoal_array_spec field = {names[index - 1], dtype};
  put_item(tuple, index, choose_array(build, index - 1, &field, &data));
  return data;
}

static int32_t* put_counter(builder* build, PyObject* info, PyObject* key) {
  void* data = NULL;
  put_key(build, info, key, new_array(build, &(shoal_array_spec){.dtype = SHOAL_INT32}, &data));
  return data;
}

// Returns the observation, and puts the other outputs in `info`.
static PyObject* new_outputs(builder* build, PyObject* info, void** arrays) {
  PyObject* obs = build->keys->obs_is_dict ? new_dict(build) : NULL;
  Py_ssize_t next_given = GIVEN_BEFORE_OBS;
  for (size_t i = 0; i < build->batch->descriptor.num_outputs; i++) {
    const shoal_array_spec* field = &build->batch->descriptor.outputs[i];
    PyObject* array = field->is_info ? new_array(build, field, &arrays[i])
                                     : choose_array(build, next_given++, field, &arrays[i]);
    if (field->is_info || build->keys->obs_is_dict) {
      put_key(build, field->is_info ? info : obs, build->keys->outputs[i], array);
    } else {
      obs = array;
    }
  }
  if (build->failed || !build->keys->arrange) return obs;
  PyObject* arranged = note(build, PyObject_CallFunctionObjArgs(build->keys->arrange, obs, NULL));
  Py_XDECREF(obs);
  return arranged;
}

static void put_step(builder* build, PyObject* tuple, PyObject* info, bool is_gymnasium,
                     shoal_py_results* results) {
  shoal_timestep* out = &results->timestep;
  if (is_gymnasium) {
    out->reward64 = put_column_item(build, tuple, 1, SHOAL_FLOAT64);
  } else {
    out->reward = put_column_item(build, tuple, 1, SHOAL_FLOAT32);
  }
  out->terminated = put_column_item(build, tuple, 2, SHOAL_BOOL);
  out->truncated = put_column_item(build, tuple, 3, SHOAL_BOOL);

  if (build->batch->spec.autoreset == SHOAL_SAME_STEP) {
    const shoal_py_keys* keys = build->keys;
    build->given = NULL;
    PyObject* final_info = keys->has_info ? new_dict(build) : NULL;
    put_key(build, info, keys->final_obs, new_outputs(build, final_info, results->final_outputs));
    if (keys->has_info) put_key(build, info, keys->final_info, final_info);
    out->final_outputs = results->final_outputs;
  }
}

PyObject* shoal_py_make_strings(PyObject* object) {
  PyArrayObject* array =
      (PyArrayObject*)PyArray_FROMANY(object, NPY_UINT8, 2, 2, NPY_ARRAY_CARRAY_RO);
  PyObject* strings = array ? PyTuple_New(PyArray_DIM(array, 0)) : NULL;
  PyObject* last = NULL;
  for (Py_ssize_t row = 0; strings && row < PyArray_DIM(array, 0); row++) {
    size_t length = (size_t)PyArray_DIM(array, 1);
    const char* text = PyArray_BYTES(array) + (size_t)row * length;
    bool is_repeat = last && memcmp(text - length, text, length) == 0;
    last = is_repeat ? Py_NewRef(last)
                     : PyUnicode_DecodeUTF8(text, (Py_ssize_t)strnlen(text, length), "replace");
    if (!last || PyTuple_SetItem(strings, row, last) < 0) Py_CLEAR(strings);
  }
  Py_XDECREF((PyObject*)array);
  return strings;
}

PyObject* shoal_py_make_results(const shoal_batch* batch, const shoal_py_keys* keys,
                                shoal_py_form form, shoal_py_results* results) {
  Py_ssize_t size = form.is_step ? 5 : 2;
  PyObject* tuple = PyTuple_New(size);
  if (!tuple) return NULL;

  builder build = {batch, keys, form.rows, form.given};
  results->timestep = (shoal_timestep){.outputs = results->outputs};
  PyObject* info = new_dict(&build);
  put_item(tuple, size - 1, info);
  if (!form.is_gymnasium) results->timestep.env_id = put_counter(&build, info, keys->env_id);
  if (!form.is_gymnasium || keys->has_step_only_info) {
    results->timestep.elapsed_step = put_counter(&build, info, keys->elapsed_step);
  }
  put_item(tuple, 0, new_outputs(&build, info, results->outputs));
  if (form.is_step) put_step(&build, tuple, info, form.is_gymnasium, results);

  if (build.failed) Py_CLEAR(tuple);
  return tuple;
}
