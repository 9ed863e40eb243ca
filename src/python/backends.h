// The Python side of the backends whose envs run in other processes. The classes `Children` and
// `Link` in _core.pyi say what the engine calls.

#ifndef SHOAL_PYTHON_BACKENDS_H_
#define SHOAL_PYTHON_BACKENDS_H_

#include "python/binding.h"

#include "engine/pool/pool_internal.h"

// Makes a pool on the backend that a `Backend` of _core.pyi describes, or for NULL a local one. If
// the engine may call Python, the pool keeps `owner`. Returns NULL with an exception set.
shoal_pool* shoal_py_create_pool(const shoal_pool_desc* desc, PyObject* backend, PyObject* owner);

// These implement the methods of _core.Pool with the same names.
PyObject* shoal_py_serve_parent(shoal_pool* pool, PyObject* arguments);
PyObject* shoal_py_serve_driver(shoal_pool* pool, PyObject* arguments);
PyObject* shoal_py_checkpoint(shoal_pool* pool);

// And these, the functions of _core.
PyObject* shoal_py_anonymous_file(PyObject* module, PyObject* nothing);
PyObject* shoal_py_watch_parent(PyObject* module, PyObject* arguments);

#endif  // SHOAL_PYTHON_BACKENDS_H_
