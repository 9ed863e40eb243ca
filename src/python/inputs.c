#include "python/inputs.h"

#include <math.h>
#include <string.h>

#include "engine/model/array_spec.h"
#include "python/hosted_env.h"

// Clears an exception about a bad value, for the caller to raise a clearer one. MemoryError and
// KeyboardInterrupt stay set, and then this returns false.
static bool clear_value_error(void) {
  if (!PyErr_ExceptionMatches(PyExc_Exception) || PyErr_ExceptionMatches(PyExc_MemoryError)) {
    return false;
  }
  PyErr_Clear();
  return true;
}

//------------------------------------------- arrays ----------------------------------------------

shoal_dtype shoal_py_dtype_of(PyArrayObject* array) {
  static const shoal_dtype signed_by_size[] = {
      [1] = SHOAL_INT8, [2] = SHOAL_INT16, [4] = SHOAL_INT32, [8] = SHOAL_INT64};
  static const shoal_dtype unsigned_by_size[] = {
      [1] = SHOAL_UINT8, [2] = SHOAL_UINT16, [4] = SHOAL_UINT32, [8] = SHOAL_UINT64};
  int type = PyArray_TYPE(array);
  if (type == NPY_BOOL) return SHOAL_BOOL;
  if (type == NPY_FLOAT) return SHOAL_FLOAT32;
  if (type == NPY_DOUBLE) return SHOAL_FLOAT64;
  if (PyTypeNum_ISSIGNED(type)) return signed_by_size[PyArray_ITEMSIZE(array)];
  return PyTypeNum_ISUNSIGNED(type) ? unsigned_by_size[PyArray_ITEMSIZE(array)] : SHOAL_NO_DTYPE;
}

// Replaces an array whose dtype the engine lacks, such as float16 or bfloat16, with a float32 one,
// as under JAX, or with a float64 one if float32 is too narrow.
static PyObject* widen(PyArrayObject* array, const char* name) {
  int type = PyArray_TYPE(array);
  PyObject* wide = NULL;
  if (PyTypeNum_ISFLOAT(type) || PyArray_CanCastSafely(type, NPY_DOUBLE)) {
    wide = PyArray_Cast(array, PyArray_CanCastSafely(type, NPY_FLOAT) ? NPY_FLOAT : NPY_DOUBLE);
  } else {
    PyErr_Format(PyExc_TypeError, "%s must hold real numbers, but has dtype %S", name,
                 PyArray_DESCR(array));
  }
  Py_DECREF(array);
  return wide;
}

// Refuses a range or an array with more rows than any pool has envs. A range or a broadcast array
// takes no memory until it is copied, so this check must come before the copy.
static bool is_too_long(PyObject* object, const char* name) {
  bool is_lazy =
      PyRange_Check(object) || (PyArray_Check(object) && PyArray_NDIM((PyArrayObject*)object));
  Py_ssize_t rows = is_lazy ? PyObject_Size(object) : 0;
  if (rows > SHOAL_MAX_ENVS) {
    PyErr_Format(PyExc_ValueError, "%s has %zd rows, more than any pool has envs", name, rows);
  }
  return rows < 0 || rows > SHOAL_MAX_ENVS;
}

// Makes any array-like contiguous and aligned, copying only if it must.
static bool read_array(PyObject* object, const char* name, shoal_py_array* out) {
  bool is_ready = PyArray_CheckExact(object) && PyArray_ISCARRAY_RO((PyArrayObject*)object);
  if (!is_ready && is_too_long(object, name)) return false;
  int flags = NPY_ARRAY_CARRAY_RO | NPY_ARRAY_NOTSWAPPED | NPY_ARRAY_ENSUREARRAY;
  out->owner = is_ready ? Py_NewRef(object) : PyArray_CheckFromAny(object, NULL, 0, 0, flags, NULL);

  // NumPy overlooks NOTSWAPPED in a list of one array
  if (out->owner && PyArray_ISBYTESWAPPED((PyArrayObject*)out->owner)) {
    PyObject* swapped = out->owner;
    out->owner = PyArray_CheckFromAny(swapped, NULL, 0, 0, flags, NULL);
    Py_DECREF(swapped);
  }
  if (out->owner && !shoal_py_dtype_of((PyArrayObject*)out->owner)) {
    out->owner = widen((PyArrayObject*)out->owner, name);
  }
  if (!out->owner) return false;

  PyArrayObject* array = (PyArrayObject*)out->owner;
  size_t rows = PyArray_NDIM(array) ? (size_t)PyArray_DIM(array, 0) : 0;
  out->view = (shoal_array){PyArray_DATA(array), shoal_py_dtype_of(array), rows};
  return true;
}

bool shoal_py_read_ids(PyObject* object, shoal_py_array* ids) {
  if (object == Py_None) return true;
  if (!read_array(object, "env_id", ids)) return false;
  int rank = PyArray_NDIM((PyArrayObject*)ids->owner);
  if (rank != 1) {
    PyErr_Format(PyExc_ValueError, "env_id must be a list of ids, with one axis, but has %d axes",
                 rank);
    return false;
  }

  // NumPy makes floats of an empty list
  if (ids->view.rows == 0) ids->view = (shoal_array){.dtype = SHOAL_INT32};
  return true;
}

int shoal_py_read_dims(PyObject* array, int64_t dims[NPY_MAXDIMS]) {
  int rank = PyArray_NDIM((PyArrayObject*)array);
  for (int axis = 0; axis < rank; axis++) dims[axis] = PyArray_DIM((PyArrayObject*)array, axis);
  return rank;
}

bool shoal_py_read_row(PyObject* object, const shoal_array_spec* field, shoal_py_array* array) {
  if (!read_array(object, field->name, array)) return false;
  array->view.rows = 1;
  int64_t dims[1 + NPY_MAXDIMS];
  dims[0] = 1;
  int rank = shoal_py_read_dims(array->owner, dims + 1);
  if (shoal_array_matches(field, 1, 1 + rank, dims)) return true;

  char given[SHOAL_SHAPE_TEXT];
  char wanted[SHOAL_SHAPE_TEXT];
  shoal_format_shape(given, rank, dims + 1);
  for (int axis = 0; axis < SHOAL_MAX_ARRAY_RANK; axis++) dims[axis] = field->shape[axis];
  shoal_format_shape(wanted, shoal_array_rank(field), dims);
  PyErr_Format(PyExc_ValueError, "%s must have shape (%s), but has (%s)", field->name, wanted,
               given);
  return false;
}

bool shoal_py_read_rows(PyObject* object, const shoal_array_spec* field, size_t rows,
                        shoal_py_array* array) {
  if (!read_array(object, field->name, array)) return false;
  int64_t dims[NPY_MAXDIMS];
  int rank = shoal_py_read_dims(array->owner, dims);
  if (shoal_array_matches(field, rows, rank, dims)) return true;

  shoal_error error;
  shoal_py_raise(shoal_fail_shape(&error, field, rows, rank, dims), &error);
  return false;
}

bool shoal_py_read_column(PyObject* object, const shoal_array_spec* field, size_t rows,
                          shoal_py_array* array) {
  if (!shoal_py_read_rows(object, field, rows, array)) return false;
  if (array->view.dtype == field->dtype) return true;
  PyErr_SetString(PyExc_TypeError, "the rows must have the column's dtype");
  return false;
}

bool shoal_py_read_assignment(PyObject* dict, const shoal_batch* batch, size_t rows,
                              shoal_py_assignment* given) {
  given->owner = PyDict_Items(dict);
  Py_ssize_t count = given->owner ? PyList_Size(given->owner) : 0;
  for (Py_ssize_t i = 0; given->owner && i < count; i++) {
    PyObject* item = PyList_GetItem(given->owner, i);
    const char* name = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(item, 0), NULL);
    if (!name) return false;
    shoal_error error;
    const shoal_named_field* field = shoal_assignment_add(&given->assignment, batch, name, &error);
    if (!field) return shoal_py_raise(SHOAL_BAD_VALUE, &error);

    shoal_py_array values = {0};
    if (!shoal_py_read_rows(PyTuple_GetItem(item, 1), &field->spec, rows, &values)) {
      Py_CLEAR(values.owner);
    }
    given->assignment.values[i] = values.view;
    shoal_py_append(&given->owner, values.owner);
  }
  return given->owner != NULL;
}

bool shoal_py_read_bytes(PyObject* object, shoal_bytes* bytes) {
  char* data = NULL;
  Py_ssize_t size = 0;
  if (PyBytes_AsStringAndSize(object, &data, &size) < 0) return false;
  *bytes = (shoal_bytes){(const uint8_t*)data, (size_t)size};
  return true;
}

//------------------------------------------- options ---------------------------------------------

// Returns a string's UTF-8, or NULL if the object is not a string or contains a NUL.
static const char* read_text(PyObject* object) {
  Py_ssize_t length = 0;
  const char* text = PyUnicode_Check(object) ? PyUnicode_AsUTF8AndSize(object, &length) : NULL;
  return text && strlen(text) == (size_t)length ? text : NULL;
}

// Gives an option the shape of an array with several axes, as a copy that `owner` keeps alive.
static void read_shape(PyArrayObject* array, PyObject* owner, shoal_option* option) {
  npy_intp length = 1 + PyArray_NDIM(array);
  PyObject* copy = PyArray_SimpleNew(1, &length, NPY_INT64);
  if (copy && PyList_Append(owner, copy) == 0) {
    int64_t* shape = PyArray_DATA((PyArrayObject*)copy);
    shape[0] = PyArray_NDIM(array);
    for (int axis = 0; axis < PyArray_NDIM(array); axis++)
      shape[1 + axis] = PyArray_DIM(array, axis);
    option->shape_ = shape;
  }
  Py_XDECREF(copy);
}

// Reads an option that is a number or an array of them, as a copy that `owner` keeps alive.
static void read_numbers(PyObject* value, PyObject* owner, shoal_option* option) {
  PyObject* copy =
      PyArray_FROMANY(value, NPY_DOUBLE, 0, 0, NPY_ARRAY_CARRAY | NPY_ARRAY_ENSURECOPY);
  if (copy && PyList_Append(owner, copy) == 0) {
    PyArrayObject* array = (PyArrayObject*)copy;
    const double* numbers = PyArray_DATA(array);
    if (PyArray_NDIM(array)) {
      option->list = numbers;
      option->length = (size_t)PyArray_SIZE(array);
    } else {
      option->number = *numbers;
    }
    if (PyArray_NDIM(array) > 1) read_shape(array, owner, option);
  }
  Py_XDECREF(copy);
}

// Refuses an array with more elements than any option takes, before it is copied.
static bool is_too_large(PyObject* object, const char* name) {
  if (is_too_long(object, name)) return true;
  if (!PyArray_Check(object) || PyArray_SIZE((PyArrayObject*)object) <= SHOAL_MAX_ENVS)
    return false;
  PyErr_Format(PyExc_ValueError, "option %s has more than %d elements", name, SHOAL_MAX_ENVS);
  return true;
}

static bool read_option(PyObject* name, PyObject* value, PyObject* owner, shoal_option* option) {
  *option = (shoal_option){read_text(name), NAN};
  if (!option->name) {
    if (!PyErr_Occurred() || clear_value_error()) {
      PyErr_Format(PyExc_TypeError, "%R is not the name of an option", name);
    }
    return false;
  }
  option->text = read_text(value);
  if (!PyErr_Occurred() && is_too_large(value, option->name)) return false;
  if (PySequence_Check(value) && !PyUnicode_Check(value) && !PyBytes_Check(value)) {
    read_numbers(value, owner, option);
  } else if (!option->text && value != Py_None && !PyErr_Occurred()) {
    option->number = PyFloat_AsDouble(value);
  }
  if (PyErr_Occurred()) {
    if (clear_value_error())
      PyErr_Format(PyExc_TypeError, "option %U cannot be %.100R", name, value);
    return false;
  }
  return true;
}

bool shoal_py_read_options(PyObject* dict, shoal_py_options* options) {
  options->owner = PyDict_Items(dict);
  if (!options->owner) return false;
  options->count = (size_t)PyList_Size(options->owner);
  if (options->count > SHOAL_PY_MAX_OPTIONS) {
    PyErr_Format(PyExc_ValueError, "no env takes %zu options", options->count);
    return false;
  }
  for (size_t i = 0; i < options->count; i++) {
    PyObject* item = PyList_GetItem(options->owner, (Py_ssize_t)i);
    if (!read_option(PyTuple_GetItem(item, 0), PyTuple_GetItem(item, 1), options->owner,
                     &options->items[i])) {
      return false;
    }
  }
  return true;
}

// Reads a dict of paths, as bytes, by the names of options that have been read.
static bool read_paths(PyObject* dict, shoal_py_options* options) {
  for (size_t i = 0; i < options->count; i++) {
    PyObject* path = PyDict_GetItemString(dict, options->items[i].name);
    if (!path) continue;
    options->paths[i] = PyBytes_AsString(path);
    if (!options->paths[i] || PyList_Append(options->owner, path) < 0) return false;
  }
  return true;
}

// Reads a list of (name, value) pairs as a stack of wrappers, which `owner` keeps alive.
static bool read_wrappers(PyObject* pairs, PyObject* owner, shoal_pool_desc* desc) {
  Py_ssize_t count = PyList_Size(pairs);
  PyObject* memory = PyByteArray_FromStringAndSize(NULL, count * (Py_ssize_t)sizeof(shoal_option));
  bool ok = memory && PyList_Append(owner, memory) == 0;
  shoal_option* stack = ok ? (void*)PyByteArray_AsString(memory) : NULL;
  Py_XDECREF(memory);
  for (Py_ssize_t i = 0; ok && i < count; i++) {
    PyObject* name = NULL;
    PyObject* value = NULL;
    ok = PyArg_ParseTuple(PyList_GetItem(pairs, i), "OO", &name, &value) &&
         read_option(name, value, owner, &stack[i]);
  }
  desc->wrappers_ = stack;
  desc->num_wrapper_options_ = (size_t)count;
  return ok;
}

bool shoal_py_read_desc(PyObject* arguments, PyObject* keywords, shoal_pool_desc* desc,
                        shoal_py_options* options) {
  static char* names[] = {
      "",          "",        "num_envs", "batch_size", "num_threads", "max_episode_steps",
      "autoreset", "options", "paths",    "digest",     "wrappers",    NULL};
  PyObject* env = NULL;
  PyObject* backend = NULL;
  PyObject* dict = NULL;
  PyObject* paths = NULL;
  PyObject* wrappers = NULL;
  long long num_envs = 0;
  long long batch_size = 0;
  long long num_threads = 0;
  long long max_episode_steps = 0;
  int autoreset = 0;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|O$LLLLiO!O!sO!", names, &env, &backend,
                                   &num_envs, &batch_size, &num_threads, &max_episode_steps,
                                   &autoreset, &PyDict_Type, &dict, &PyDict_Type, &paths,
                                   &desc->digest_, &PyList_Type, &wrappers) ||
      (dict && !shoal_py_read_options(dict, options)) || (paths && !read_paths(paths, options))) {
    return false;
  }
  if (!options->owner) options->owner = PyList_New(0);
  if (!options->owner || (wrappers && !read_wrappers(wrappers, options->owner, desc))) return false;
  desc->num_envs = num_envs;
  desc->batch_size = batch_size;
  desc->num_threads = num_threads;
  desc->max_episode_steps = max_episode_steps;
  desc->autoreset = (shoal_autoreset)autoreset;
  desc->options = options->items;
  desc->num_options = options->count;
  desc->paths_ = options->paths;
  if (PyUnicode_Check(env)) {
    desc->id = PyUnicode_AsUTF8AndSize(env, NULL);
  } else if (PyCapsule_CheckExact(env)) {
    desc->env = shoal_py_hosted_env(env);
  } else {
    desc->env = PyLong_AsVoidPtr(env);
  }
  return !PyErr_Occurred();
}

//-------------------------------------------- seeds ----------------------------------------------

static bool read_seed(PyObject* object, shoal_seed* seed) {
  PyObject* number = PyNumber_Index(object);
  if (!number) {
    if (clear_value_error()) {
      PyErr_Format(PyExc_TypeError, "a seed must be an integer or None, not %.100R", object);
    }
    return false;
  }

  // converting the high half fails for negative and for oversized numbers alike
  PyObject* shift = PyLong_FromLong(64);
  PyObject* high = shift ? PyNumber_Rshift(number, shift) : NULL;
  if (high)
    *seed = (shoal_seed){PyLong_AsUnsignedLongLongMask(number), PyLong_AsUnsignedLongLong(high)};
  if (high && PyErr_Occurred() && clear_value_error()) {
    PyErr_Format(PyExc_ValueError, "a seed must be from 0 to 2**128 - 1, not %.100R", number);
  }
  Py_XDECREF(high);
  Py_XDECREF(shift);
  Py_DECREF(number);
  return !PyErr_Occurred();
}

static bool read_seed_list(PyObject* list, shoal_py_reset* reset) {
  size_t count = (size_t)PyTuple_Size(list);
  if (count != reset->rows) {
    PyErr_Format(PyExc_ValueError, "there are %zu seeds for %zu envs", count, reset->rows);
    return false;
  }
  reset->seeds = PyMem_Calloc(count, sizeof(shoal_seed) + sizeof(uint8_t));
  if (!reset->seeds) {
    PyErr_NoMemory();
    return false;
  }

  uint8_t* seeded = (uint8_t*)(reset->seeds + count);
  reset->desc.seeds = reset->seeds;
  reset->desc.seeded = seeded;
  for (size_t row = 0; row < count; row++) {
    PyObject* item = PyTuple_GetItem(list, (Py_ssize_t)row);
    seeded[row] = item != Py_None;
    if (seeded[row] && !read_seed(item, &reset->seeds[row])) return false;
  }
  return true;
}

static bool read_seeds(PyObject* object, shoal_py_reset* reset) {
  if (object == Py_None) return true;
  if (PyTuple_Check(object)) return read_seed_list(object, reset);
  reset->desc.seed = &reset->seed;
  return read_seed(object, &reset->seed);
}

//-------------------------------------------- resets ---------------------------------------------

static bool read_mask(PyObject* object, shoal_py_reset* reset) {
  static const shoal_array_spec field = {"reset_mask", SHOAL_BOOL};
  if (object == Py_None) return true;
  if (!shoal_py_read_rows(object, &field, reset->rows, &reset->mask)) return false;
  if (reset->mask.view.dtype != SHOAL_BOOL) {
    PyErr_Format(PyExc_TypeError, "reset_mask must hold bools, not %s",
                 shoal_dtype_name(reset->mask.view.dtype));
    return false;
  }
  reset->desc.mask = reset->mask.view.data;
  return true;
}

bool shoal_py_read_reset(PyObject* const* arguments, size_t num_envs, shoal_py_reset* reset) {
  if (!shoal_py_read_ids(arguments[2], &reset->ids)) return false;
  reset->rows = reset->ids.owner ? reset->ids.view.rows : num_envs;
  reset->desc.env_ids = reset->ids.view;

  if (!shoal_py_read_options(arguments[1], &reset->options)) return false;
  reset->desc.options = reset->options.items;
  reset->desc.num_options = reset->options.count;
  return read_seeds(arguments[0], reset) && read_mask(arguments[3], reset);
}

void shoal_py_release_reset(shoal_py_reset* reset) {
  Py_XDECREF(reset->ids.owner);
  Py_XDECREF(reset->mask.owner);
  Py_XDECREF(reset->options.owner);
  PyMem_Free(reset->seeds);
}
