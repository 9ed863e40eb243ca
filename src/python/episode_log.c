#include "python/episode_log.h"

#include <string.h>

enum { LENGTH, SECONDS, RETURNS };  // in a row of the ring, which ends with a return per reward

// Returns the memory of a contiguous array with this type and at least `size` elements, or NULL.
static void* memory_of(PyObject* object, int type, npy_intp size) {
  PyArrayObject* array = (PyArrayObject*)object;
  bool fits = PyArray_Check(object) && PyArray_EquivTypenums(PyArray_TYPE(array), type) &&
              PyArray_ISCARRAY_RO(array) && PyArray_SIZE(array) >= size;
  return fits ? PyArray_DATA(array) : NULL;
}

PyObject* shoal_py_log_episodes(PyObject* Py_UNUSED(module), PyObject* arguments) {
  PyObject* given[4];
  PyArrayObject* clocks = NULL;
  PyArrayObject* ring = NULL;
  Py_ssize_t count = 0;
  double now = 0;
  if (!PyArg_ParseTuple(arguments, "OOOOO!O!nd", given, given + 1, given + 2, given + 3,
                        &PyArray_Type, &clocks, &PyArray_Type, &ring, &count, &now)) {
    return NULL;
  }
  npy_intp rows = PyObject_Size(given[0]);
  if (rows < 0) return NULL;
  const uint8_t* has_ended = memory_of(given[0], NPY_BOOL, rows);
  npy_intp width = PyArray_NDIM(ring) == 2 ? PyArray_DIM(ring, 1) : 0;
  if (width <= RETURNS) return PyErr_Format(PyExc_TypeError, "the log has no column of returns");
  size_t rewards = (size_t)(width - RETURNS);
  const double* returns = memory_of(given[1], NPY_FLOAT64, rows * (npy_intp)rewards);
  const int64_t* lengths = memory_of(given[2], NPY_INT64, rows);
  const int32_t* ids = memory_of(given[3], NPY_INT32, rows);
  double* starts = memory_of((PyObject*)clocks, NPY_FLOAT64, 0);
  double* latest = memory_of((PyObject*)ring, NPY_FLOAT64, RETURNS + (npy_intp)rewards);
  if (!has_ended || !returns || !lengths || (!ids && given[3] != Py_None) || !starts || !latest) {
    return PyErr_Format(PyExc_TypeError, "these are not the arrays of a step and of its log");
  }
  PyObject* times = PyArray_ZEROS(1, &rows, NPY_FLOAT64, 0);
  if (!times) return NULL;

  double* seconds = PyArray_DATA((PyArrayObject*)times);
  size_t num_envs = (size_t)PyArray_SIZE(clocks);
  size_t capacity = (size_t)PyArray_SIZE(ring) / (RETURNS + rewards);
  size_t next = (size_t)count % capacity;
  const uint8_t* end = has_ended + rows;
  for (const uint8_t* at = has_ended; (at = memchr(at, true, (size_t)(end - at))); at++, count++) {
    size_t row = (size_t)(at - has_ended);
    size_t env = ids ? (size_t)ids[row] : row;
    if (env >= num_envs) continue;
    seconds[row] = now - starts[env];
    starts[env] = now;
    double* episode = latest + next * (RETURNS + rewards);
    for (size_t i = 0; i < rewards; i++) episode[RETURNS + i] = returns[row * rewards + i];
    episode[LENGTH] = (double)lengths[row];
    episode[SECONDS] = seconds[row];
    next = next + 1 < capacity ? next + 1 : 0;
  }
  return Py_BuildValue("(Nn)", times, count);
}
