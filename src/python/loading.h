// Envs from users' shared libraries.

#ifndef SHOAL_PYTHON_LOADING_H_
#define SHOAL_PYTHON_LOADING_H_

#include "python/binding.h"

// These are functions of the module. _core.pyi describes them.
PyObject* shoal_py_load_env(PyObject* module, PyObject* arguments);
PyObject* shoal_py_isa_flags(PyObject* module, PyObject* nothing);

#endif  // SHOAL_PYTHON_LOADING_H_
