// What every file of the extension module starts with.

#ifndef SHOAL_PYTHON_BINDING_H_
#define SHOAL_PYTHON_BINDING_H_

#define PY_SSIZE_T_CLEAN
#include <Python.h>

// NumPy's table of functions lives in module.c.
#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define NPY_TARGET_VERSION NPY_1_23_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL shoal_numpy_api
#ifndef SHOAL_OWNS_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "shoal/pool.h"

// Raises the exception that goes with `status`, and returns NULL.
PyObject* shoal_py_raise(shoal_status status, const shoal_error* error);

// Returns the description of the type shoal._core.Pool.
PyType_Spec* shoal_py_pool_type(void);

#endif  // SHOAL_PYTHON_BINDING_H_
