#include "python/rows.h"

#include <string.h>

PyObject* shoal_py_strings(PyObject* Py_UNUSED(module), PyObject* object) {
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

// Returns a copy of the `count` rows of a contiguous array that a mask marks.
static PyObject* pick_rows(PyArrayObject* array, const uint8_t* mask, npy_intp count) {
  npy_intp dims[NPY_MAXDIMS];
  memcpy(dims, PyArray_DIMS(array), (size_t)PyArray_NDIM(array) * sizeof *dims);
  const uint8_t* end = mask + *dims;
  *dims = count;
  PyArrayObject* picked =
      (PyArrayObject*)PyArray_SimpleNew(PyArray_NDIM(array), dims, PyArray_TYPE(array));
  size_t bytes = picked && count ? (size_t)(PyArray_NBYTES(picked) / count) : 0;
  const uint8_t* at = mask;
  for (size_t i = 0; bytes && i < (size_t)count && (at = memchr(at, true, (size_t)(end - at)));
       i++, at++) {
    memcpy(PyArray_BYTES(picked) + i * bytes, PyArray_BYTES(array) + (size_t)(at - mask) * bytes,
           bytes);
  }
  return (PyObject*)picked;
}

PyObject* shoal_py_split_rows(PyObject* Py_UNUSED(module), PyObject* arguments) {
  PyArrayObject* array = NULL;
  PyArrayObject* mask = NULL;
  Py_ssize_t count = 0;
  if (!PyArg_ParseTuple(arguments, "O!O!n", &PyArray_Type, &array, &PyArray_Type, &mask, &count))
    return NULL;
  npy_intp rows = PyArray_SIZE(mask);
  if (!PyArray_ISNUMBER(array) || !PyArray_ISCARRAY_RO(array) || !PyArray_NDIM(array) ||
      !PyArray_ISBOOL(mask) || !PyArray_ISCARRAY_RO(mask) || PyArray_DIM(array, 0) != rows) {
    return PyErr_Format(PyExc_TypeError, "these are not the rows of a step and their mask");
  }

  // views cost half as much as copies, and those of the picked rows do not hold the whole batch
  const uint8_t* first = PyArray_DATA(mask);
  PyObject* picked = pick_rows(array, first, count);
  PyObject* objects = picked ? PyArray_EMPTY(1, &rows, NPY_OBJECT, 0) : NULL;
  const uint8_t* at = first;
  for (Py_ssize_t i = 0; objects && (at = memchr(at, true, (size_t)(first + rows - at)));
       i++, at++) {
    PyObject** item = (PyObject**)PyArray_DATA((PyArrayObject*)objects) + (at - first);
    Py_DECREF(*item);  // None
    *item = PySequence_GetItem(picked, i);
    if (!*item) Py_CLEAR(objects);
  }
  Py_XDECREF(picked);
  return objects;
}
