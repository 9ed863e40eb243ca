// The loop of python/shoal/_engine/episode_log.py, which in NumPy would cost half a step of
// thousands of cheap envs.

#ifndef SHOAL_PYTHON_EPISODE_LOG_H_
#define SHOAL_PYTHON_EPISODE_LOG_H_

#include "python/binding.h"

// Implements _core.log_episodes, which _core.pyi describes.
PyObject* shoal_py_log_episodes(PyObject* module, PyObject* arguments);

#endif  // SHOAL_PYTHON_EPISODE_LOG_H_
