// Calls from the engine into Python, which may come on any thread.
//
// Python code may raise anywhere on the main thread, as signal handlers run in it. If the engine
// was called from Python, such an exception is kept, and that call raises it when it returns.

#ifndef SHOAL_PYTHON_CALLBACKS_H_
#define SHOAL_PYTHON_CALLBACKS_H_

#include "python/binding.h"

// The GIL, and any exception that an earlier callback has kept.
typedef struct shoal_py_callback {
  PyGILState_STATE gil;
  PyObject* kept[3];
} shoal_py_callback;

shoal_py_callback shoal_py_enter_callback(void);

// Releases the GIL. If an exception is set, it describes that in `error` and returns SHOAL_TIMEOUT.
shoal_status shoal_py_leave_callback(shoal_py_callback callback, shoal_error* error);

// Clears the exception that is set, and returns it with its traceback.
PyObject* shoal_py_take_exception(void);

// Copies a string into `error`. Returns false with an exception set if it is none.
bool shoal_py_read_cause(PyObject* text, shoal_error* error);

// Releases a reference, with or without the GIL.
void shoal_py_release(void* object);

#endif  // SHOAL_PYTHON_CALLBACKS_H_
