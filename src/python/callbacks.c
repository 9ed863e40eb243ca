#include "python/callbacks.h"

shoal_py_callback shoal_py_enter_callback(void) {
  shoal_py_callback callback = {PyGILState_Ensure()};
  PyErr_Fetch(&callback.kept[0], &callback.kept[1], &callback.kept[2]);
  return callback;
}

PyObject* shoal_py_take_exception(void) {
  PyObject* type = NULL;
  PyObject* exception = NULL;
  PyObject* traceback = NULL;
  PyErr_Fetch(&type, &exception, &traceback);
  PyErr_NormalizeException(&type, &exception, &traceback);
  if (traceback) PyException_SetTraceback(exception, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return exception;
}

bool shoal_py_read_cause(PyObject* text, shoal_error* error) {
  const char* utf8 = PyUnicode_AsUTF8AndSize(text, NULL);
  if (utf8) shoal_fail(error, SHOAL_OK, "%s", utf8);
  return utf8 != NULL;
}

shoal_status shoal_py_leave_callback(shoal_py_callback callback, shoal_error* error) {
  PyObject* exception = PyErr_Occurred() ? shoal_py_take_exception() : NULL;
  if (exception) {
    shoal_fail(error, SHOAL_OK, "Python raised an exception");
    PyObject* text = PyObject_Repr(exception);
    if (!text || !shoal_py_read_cause(text, error)) PyErr_Clear();
    Py_XDECREF(text);
    if (shoal_py_is_in_engine()) PyErr_SetObject((PyObject*)Py_TYPE(exception), exception);
    Py_DECREF(exception);
  }
  if (callback.kept[0]) PyErr_Restore(callback.kept[0], callback.kept[1], callback.kept[2]);
  PyGILState_Release(callback.gil);
  return exception ? SHOAL_TIMEOUT : SHOAL_OK;
}

void shoal_py_release(void* object) {
  PyGILState_STATE gil = PyGILState_Ensure();
  Py_DECREF((PyObject*)object);
  PyGILState_Release(gil);
}
