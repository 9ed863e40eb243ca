// The extension module shoal._core, on CPython's limited API.

#define SHOAL_OWNS_NUMPY_API
#include "python/binding.h"

#include "base/suggest.h"
#include "base/system.h"
#include "physics/libmujoco/callbacks.h"
#include "python/backends.h"
#include "python/describe.h"
#include "python/episode_log.h"
#include "python/hosted_env.h"
#include "python/inputs.h"
#include "python/loading.h"
#include "python/rows.h"
#include "xla/offload.h"
#include "xla/targets.h"

PyObject* shoal_py_raise(shoal_status status, const shoal_error* error) {
  PyObject* type = PyExc_RuntimeError;
  if (status == SHOAL_BAD_VALUE) type = PyExc_ValueError;
  if (status == SHOAL_BAD_TYPE) type = PyExc_TypeError;
  if (status == SHOAL_NO_MEMORY) type = PyExc_MemoryError;

  // "%s" tolerates a message that was truncated inside a UTF-8 character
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

static PyObject* xla_handlers(PyObject* Py_UNUSED(module), PyObject* arguments) {
  const char* name = NULL;
  if (!PyArg_ParseTuple(arguments, "s", &name)) return NULL;
  const shoal_xla_target* target = shoal_xla_target_find(name);
  if (!target) return PyErr_Format(PyExc_KeyError, "%s", name);
  return Py_BuildValue("(NN)", PyCapsule_New((void*)target->cpu, NULL, NULL),
                       PyCapsule_New((void*)target->cuda, NULL, NULL));
}

static PyObject* xla_offload(PyObject* Py_UNUSED(module), PyObject* arguments) {
  const char* name = NULL;
  PyObject* given[4];
  if (!PyArg_ParseTuple(arguments, "sOOOO", &name, given, given + 1, given + 2, given + 3))
    return NULL;
  void* stages[4] = {NULL};
  for (int i = 0; i < 4; i++) {
    if (given[i] == Py_None) continue;
    stages[i] = PyCapsule_GetPointer(given[i], PyCapsule_GetName(given[i]));
    if (!stages[i]) return NULL;
  }
  shoal_offload_register(name, stages);
  return Py_NewRef(Py_None);
}

static PyObject* cuda_driver_version(PyObject* Py_UNUSED(module), PyObject* Py_UNUSED(nothing)) {
  shoal_error error;
  int version = 0;
  shoal_status status = shoal_cuda_load(&error);
  if (!status) status = SHOAL_CUDA(&error, cuDriverGetVersion, &version);
  return status ? shoal_py_raise(status, &error) : PyLong_FromLong(version);
}

static PyObject* inspect_snapshot(PyObject* Py_UNUSED(module), PyObject* object) {
  shoal_bytes body;
  if (!shoal_py_read_bytes(object, &body)) return NULL;
  shoal_snapshot_header header;
  shoal_error error;
  shoal_status status = shoal_snapshot_inspect(body, &header, &error);
  if (status) return shoal_py_raise(status, &error);
  PyObject* name =
      PyBytes_FromStringAndSize((const char*)header.name.data, (Py_ssize_t)header.name.size);
  return Py_BuildValue("{sN sK sI}", "env_name", name, "num_envs",
                       (unsigned long long)header.num_envs, "format", header.format);
}

static PyObject* count_cores(PyObject* Py_UNUSED(module), PyObject* Py_UNUSED(nothing)) {
  return PyLong_FromLong(shoal_system_limits().cores);
}

static PyObject* skip_mujoco_callbacks(PyObject* Py_UNUSED(module), PyObject* description) {
  const char* text = PyUnicode_AsUTF8AndSize(description, NULL);
  if (!text) return NULL;
  mj_callbacks globals;
  shoal_error error;
  shoal_status status = shoal_mujoco_bind_callbacks(text, &globals, &error);
  if (status) return shoal_py_raise(status, &error);
  shoal_mujoco_skip_callbacks(&globals);
  return Py_NewRef(Py_None);
}

static PyObject* resume_mujoco_callbacks(PyObject* Py_UNUSED(module),
                                         PyObject* Py_UNUSED(nothing)) {
  shoal_mujoco_resume_callbacks();
  return Py_NewRef(Py_None);
}

static int add_type(PyObject* module, const char* name, PyType_Spec* spec) {
  PyObject* type = PyType_FromSpec(spec);
  int result = PyModule_AddObjectRef(module, name, type);
  Py_XDECREF(type);
  return result;
}

static int fill_module(PyObject* module) {
  shoal_py_find_main_thread();
  if (_import_array() < 0 || add_type(module, "Pool", shoal_py_pool_type()) < 0) return -1;
  if (add_type(module, "Pure", shoal_py_pure_type()) < 0) return -1;
  return add_type(module, "Op", shoal_py_op_type());
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
  static PyMethodDef functions[] = {
      {"catalog", catalog, METH_NOARGS},
      {"fail_unknown", fail_unknown, METH_VARARGS},
      {"xla_handlers", xla_handlers, METH_VARARGS},
      {"xla_offload", xla_offload, METH_VARARGS},
      {"cuda_driver_version", cuda_driver_version, METH_NOARGS},
      {"inspect_snapshot", inspect_snapshot, METH_O},
      {"strings", shoal_py_strings, METH_O},
      {"log_episodes", shoal_py_log_episodes, METH_VARARGS},
      {"split_rows", shoal_py_split_rows, METH_VARARGS},
      {"load_env", shoal_py_load_env, METH_VARARGS},
      {"host_env", shoal_py_host_env, METH_VARARGS},
      {"anonymous_file", shoal_py_anonymous_file, METH_NOARGS},
      {"watch_parent", shoal_py_watch_parent, METH_VARARGS},
      {"count_cores", count_cores, METH_NOARGS},
      {"isa_flags", shoal_py_isa_flags, METH_NOARGS},
      {"skip_mujoco_callbacks", skip_mujoco_callbacks, METH_O},
      {"resume_mujoco_callbacks", resume_mujoco_callbacks, METH_NOARGS},
      {NULL}};
  static PyModuleDef_Slot slots[] = {{Py_mod_exec, fill_module}, {0}};
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "shoal._core",
                                   .m_methods = functions, .m_slots = slots};
  return PyModuleDef_Init(&definition);
}
