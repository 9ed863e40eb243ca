// The extension module shoal._core, on CPython's limited API.

#define SHOAL_OWNS_NUMPY_API
#include "python/binding.h"

#include "base/suggest.h"
#include "python/describe.h"
#include "xla/pool_targets.h"

PyObject* shoal_py_raise(shoal_status status, const shoal_error* error) {
  PyObject* type = PyExc_RuntimeError;
  if (status == SHOAL_BAD_VALUE) type = PyExc_ValueError;
  if (status == SHOAL_BAD_TYPE) type = PyExc_TypeError;
  if (status == SHOAL_NO_MEMORY) type = PyExc_MemoryError;

  // this way of decoding tolerates a name that was cut short inside a character
  return PyErr_Format(type, "%s", error->message);
}

static PyObject* catalog(PyObject* Py_UNUSED(module), PyObject* Py_UNUSED(nothing)) {
  return shoal_py_describe_catalog();
}

static const char* name_in_list(const void* list, size_t index) {
  if (index >= (size_t)PyList_Size((PyObject*)list) || PyErr_Occurred()) return NULL;
  return PyUnicode_AsUTF8AndSize(PyList_GetItem((PyObject*)list, (Py_ssize_t)index), NULL);
}

static PyObject* fail_unknown(PyObject* Py_UNUSED(module), PyObject* arguments) {
  const char* kind = NULL;
  const char* name = NULL;
  PyObject* known = NULL;
  if (!PyArg_ParseTuple(arguments, "ssO!", &kind, &name, &PyList_Type, &known)) return NULL;
  shoal_error error;
  shoal_status status = shoal_fail_unknown(&error, kind, name, name_in_list, known);
  return PyErr_Occurred() ? NULL : shoal_py_raise(status, &error);
}

static PyObject* xla_target(PyObject* Py_UNUSED(module), PyObject* arguments) {
  const char* call = NULL;
  if (!PyArg_ParseTuple(arguments, "s", &call)) return NULL;
  const shoal_xla_target* target = shoal_pool_target(call);
  if (!target) return PyErr_Format(PyExc_KeyError, "%s", call);
  return Py_BuildValue("(sN)", target->name, PyCapsule_New((void*)target->handler, NULL, NULL));
}

static int fill_module(PyObject* module) {
  if (_import_array() < 0) return -1;
  PyObject* pool_type = PyType_FromSpec(shoal_py_pool_type());
  int result = PyModule_AddObjectRef(module, "Pool", pool_type);
  Py_XDECREF(pool_type);
  return result;
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
  static PyMethodDef functions[] = {{"catalog", catalog, METH_NOARGS},
                                    {"fail_unknown", fail_unknown, METH_VARARGS},
                                    {"xla_target", xla_target, METH_VARARGS},
                                    {NULL}};
  static PyModuleDef_Slot slots[] = {{Py_mod_exec, fill_module}, {0}};
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "shoal._core",
                                   .m_methods = functions, .m_slots = slots};
  return PyModuleDef_Init(&definition);
}
