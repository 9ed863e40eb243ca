// The extension module shoal._core, which binds the engine to Python. Each of its files includes
// this header first.
//
// inputs.h converts Python arguments to the engine's, results.h makes the NumPy arrays that the
// engine fills, and describe.h reports declarations as dicts. The three *_type.c files define the
// types Pool, Pure and Op from those. hosted_env.h and backends.h are where the engine calls
// Python. python/shoal/_core.pyi has every signature.

#ifndef SHOAL_PYTHON_BINDING_H_
#define SHOAL_PYTHON_BINDING_H_

#include <Python.h>

// Built with newer headers, these lose a reference on Python 3.11. For the same reason, no format
// for PyArg_Parse* or Py_BuildValue may have a '#', which 3.11 and 3.12 would refuse.
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED

// NumPy's table of functions lives in module.c.
#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define NPY_TARGET_VERSION NPY_1_23_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL shoal_numpy_api
#ifndef SHOAL_OWNS_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "base/interrupts.h"
#include "shoal/pool.h"

// Raises the exception that goes with `status`, and returns NULL.
PyObject* shoal_py_raise(shoal_status status, const shoal_error* error);

// Arranges for engine calls on the main thread to see Ctrl-C. Call it once, on import.
void shoal_py_find_main_thread(void);

typedef struct shoal_py_engine_call {
  PyThreadState* thread;
  shoal_interrupt_check* outer_check;  // of a call that this one is within
} shoal_py_engine_call;

// Release the GIL before an engine call, and take it back afterwards.
shoal_py_engine_call shoal_py_enter_engine(void);
void shoal_py_leave_engine(shoal_py_engine_call call);

// Returns whether this thread is between those two.
bool shoal_py_is_in_engine(void);

// Sets `ok` from an engine call, which may refer to `error`. The call runs without the GIL.
// If a signal handler or a callback has raised meanwhile, that exception is kept.
#define CALL_ENGINE(ok, call)                                        \
  do {                                                               \
    shoal_error error;                                               \
    shoal_py_engine_call entered = shoal_py_enter_engine();          \
    shoal_status status = (call);                                    \
    shoal_py_leave_engine(entered);                                  \
    if (status && !PyErr_Occurred()) shoal_py_raise(status, &error); \
    (ok) = !status && !PyErr_Occurred();                             \
  } while (0)

// Returns `result`, or releases it and returns NULL if the call failed.
static inline PyObject* shoal_py_finish(bool ok, PyObject* result) {
  if (!ok) Py_CLEAR(result);
  return result;
}

// Appends `item`, stealing the reference. On failure, releases the list and sets it to NULL.
static inline void shoal_py_append(PyObject** list, PyObject* item) {
  if (!item || PyList_Append(*list, item) < 0) Py_CLEAR(*list);
  Py_XDECREF(item);
}

// Sets `dict[key]`, stealing `value`. On failure, releases the dict and sets it to NULL.
static inline void shoal_py_set_item(PyObject** dict, const char* key, PyObject* value) {
  if (!value || PyDict_SetItemString(*dict, key, value) < 0) Py_CLEAR(*dict);
  Py_XDECREF(value);
}

// Return the specs of the module's types.
PyType_Spec* shoal_py_pool_type(void);
PyType_Spec* shoal_py_pure_type(void);
PyType_Spec* shoal_py_op_type(void);

#endif  // SHOAL_PYTHON_BINDING_H_
