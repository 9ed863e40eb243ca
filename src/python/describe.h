// The engine's descriptions as plain Python values, in the forms that _core.pyi gives.

#ifndef SHOAL_PYTHON_DESCRIBE_H_
#define SHOAL_PYTHON_DESCRIBE_H_

#include "python/binding.h"

#include "engine/step/batch.h"
#include "shoal/op.h"

PyObject* shoal_py_describe_batch(const shoal_batch* batch);
PyObject* shoal_py_describe_catalog(void);

// Returns the names of an env's options of one kind. Its array params are among all options.
typedef enum { SHOAL_PY_ALL_OPTIONS, SHOAL_PY_PARAMS, SHOAL_PY_TEXTS } shoal_py_option_kind;
PyObject* shoal_py_option_names(const shoal_env* env, shoal_py_option_kind kind);

// Returns the number of axes that one env has in each array param, by name.
PyObject* shoal_py_array_ranks(const shoal_env* env);

// Returns a list: the op's declaration, and its gradient's if it has one.
PyObject* shoal_py_describe_op(const shoal_op* op);

#endif  // SHOAL_PYTHON_DESCRIBE_H_
