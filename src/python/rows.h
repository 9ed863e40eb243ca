// The rows of a step's array as Python objects, which Gymnasium's vector envs return for text and
// for final observations.

#ifndef SHOAL_PYTHON_ROWS_H_
#define SHOAL_PYTHON_ROWS_H_

#include "python/binding.h"

// Implement _core.strings and _core.split_rows, which _core.pyi describes.
PyObject* shoal_py_strings(PyObject* module, PyObject* object);
PyObject* shoal_py_split_rows(PyObject* module, PyObject* arguments);

#endif  // SHOAL_PYTHON_ROWS_H_
