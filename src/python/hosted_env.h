// The shoal_env of envs that are Python objects. engine/model/host.h says how the engine treats it,
// and the class `Host` in _core.pyi what it calls.

#ifndef SHOAL_PYTHON_HOSTED_ENV_H_
#define SHOAL_PYTHON_HOSTED_ENV_H_

#include "python/binding.h"

// Implements _core.host_env, whose result is a capsule that owns the env.
PyObject* shoal_py_host_env(PyObject* module, PyObject* arguments);

// Returns the env in such a capsule, or NULL with an exception set.
const struct shoal_env* shoal_py_hosted_env(PyObject* capsule);

#endif  // SHOAL_PYTHON_HOSTED_ENV_H_
