#include "python/backends.h"

#include <errno.h>

#include "base/system.h"
#include "base/system_processes.h"
#include "engine/backends/processes.h"
#include "engine/backends/shards.h"
#include "python/callbacks.h"
#include "python/inputs.h"

// Ends a callback whose `result` is a string if a worker has failed for good, and releases that.
static shoal_status leave(shoal_py_callback callback, PyObject* result, shoal_error* error) {
  bool has_failed = result && PyUnicode_Check(result) && shoal_py_read_cause(result, error);
  Py_XDECREF(result);
  shoal_status status = shoal_py_leave_callback(callback, error);
  return has_failed ? SHOAL_BAD_STATE : status;
}

static bool read_reply(PyObject* object, shoal_bytes* bytes) {
  PyArrayObject* array = (PyArrayObject*)object;
  if (PyArray_Check(object) && PyArray_IS_C_CONTIGUOUS(array) &&
      (uintptr_t)PyArray_DATA(array) % sizeof(double) == 0) {
    *bytes = (shoal_bytes){PyArray_DATA(array), (size_t)PyArray_NBYTES(array)};
    return true;
  }
  PyErr_SetString(PyExc_TypeError, "a reply must be a contiguous array that is aligned to 8");
  return false;
}

//--------------------------------------- child processes -----------------------------------------

static shoal_status replace(void* context, shoal_loss loss, shoal_process* process,
                            shoal_error* cause) {
  shoal_py_callback callback = shoal_py_enter_callback();
  PyObject* result =
      PyObject_CallMethod(context, "replace", "niLK", (Py_ssize_t)loss.index, loss.is_late,
                          (long long)loss.env, (unsigned long long)loss.num_done);
  PyObject* text = NULL;
  if (result && PyTuple_Check(result) &&
      PyArg_ParseTuple(result, "iiU", &process->id, &process->socket, &text)) {
    shoal_py_read_cause(text, cause);
  }
  return leave(callback, result, cause);
}

static bool attach_children(shoal_pool* pool, PyObject* children, size_t count) {
  shoal_process* processes = PyMem_Calloc(count, sizeof *processes);
  PyObject* timeout = processes ? PyObject_GetAttrString(children, "timeout") : PyErr_NoMemory();
  shoal_processes_desc desc = {processes, count, timeout ? PyFloat_AsDouble(timeout) : 0, replace,
                               children};
  for (size_t i = 0; !PyErr_Occurred() && i < count; i++) {
    PyObject* pair = PyObject_CallMethod(children, "process", "n", (Py_ssize_t)i);
    if (pair) PyArg_Parse(pair, "(ii)", &processes[i].id, &processes[i].socket);
    Py_XDECREF(pair);
  }
  bool ok = !PyErr_Occurred();
  if (ok) CALL_ENGINE(ok, shoal_processes_attach(pool, &desc, &error));
  Py_XDECREF(timeout);
  PyMem_Free(processes);
  return ok;
}

PyObject* shoal_py_serve_parent(shoal_pool* pool, PyObject* arguments) {
  Py_ssize_t index = 0;
  Py_ssize_t count = 0;
  int socket = 0;
  bool ok = PyArg_ParseTuple(arguments, "nni", &index, &count, &socket);
  if (ok) CALL_ENGINE(ok, shoal_child_serve(pool, (size_t)index, (size_t)count, socket, &error));
  return shoal_py_finish(ok, Py_NewRef(Py_None));
}

PyObject* shoal_py_anonymous_file(PyObject* Py_UNUSED(module), PyObject* Py_UNUSED(nothing)) {
  int file = shoal_anonymous_file();
  return file < 0 ? PyErr_SetFromErrno(PyExc_OSError) : PyLong_FromLong(file);
}

PyObject* shoal_py_watch_parent(PyObject* Py_UNUSED(module), PyObject* arguments) {
  int parent = 0;
  int socket = 0;
  double seconds = 0;
  if (!PyArg_ParseTuple(arguments, "iid", &parent, &socket, &seconds)) return NULL;
  errno = shoal_watch_parent(parent, socket, (int)(seconds * 1000));
  return errno ? PyErr_SetFromErrno(PyExc_OSError) : Py_NewRef(Py_None);
}

//-------------------------------------------- shards ---------------------------------------------

static PyObject* copy_bytes(const void* data, size_t size) {
  return PyBytes_FromStringAndSize(data, (Py_ssize_t)size);
}

static shoal_status begin(void* context, size_t shard, uint64_t number, shoal_bytes request,
                          const shoal_pool_request* part, shoal_error* error) {
  shoal_selection envs = part->envs;
  shoal_py_callback callback = shoal_py_enter_callback();
  PyObject* bytes = copy_bytes(request.data, request.size);
  PyObject* ids = bytes ? copy_bytes(envs.ids, envs.count * sizeof *envs.ids) : NULL;
  PyObject* result =
      ids ? PyObject_CallMethod(context, "begin", "nKOOi", (Py_ssize_t)shard,
                                (unsigned long long)number, bytes, ids, part->kind == SHOAL_STEP)
          : NULL;
  Py_XDECREF(bytes);
  Py_XDECREF(ids);
  return leave(callback, result, error);
}

static shoal_status receive(void* context, const size_t* shards, size_t count, int64_t deadline,
                            size_t* shard, shoal_bytes* reply, shoal_error* error) {
  shoal_py_callback callback = shoal_py_enter_callback();
  PyObject* list = PyList_New(0);
  for (size_t i = 0; list && i < count; i++) shoal_py_append(&list, PyLong_FromSize_t(shards[i]));
  double seconds = (double)(deadline - shoal_now()) / 1e9;
  PyObject* result =
      list ? PyObject_CallMethod(context, "receive", "Nd", list, seconds > 0 ? seconds : 0) : NULL;
  Py_ssize_t index = 0;
  PyObject* array = NULL;
  if (result && PyTuple_Check(result) && PyArg_ParseTuple(result, "nO", &index, &array))
    read_reply(array, reply);
  *shard = (size_t)index;
  return leave(callback, result, error);
}

PyObject* shoal_py_serve_driver(shoal_pool* pool, PyObject* arguments) {
  PyObject* given = NULL;
  PyObject* allocate = NULL;
  shoal_bytes request = {0};
  shoal_bytes room = {0};
  size_t size = 0;
  bool ok =
      PyArg_ParseTuple(arguments, "OO", &given, &allocate) && shoal_py_read_bytes(given, &request);
  if (ok) CALL_ENGINE(ok, shoal_shard_measure(pool, request, &size, &error));
  PyObject* reply = ok ? PyObject_CallFunction(allocate, "n", (Py_ssize_t)size) : NULL;
  ok = reply && read_reply(reply, &room);
  if (ok && (room.size != size || !PyArray_ISWRITEABLE((PyArrayObject*)reply))) {
    ok = PyErr_Format(PyExc_ValueError, "a reply needs %zu writable bytes", size);
  }
  if (ok) CALL_ENGINE(ok, shoal_shard_serve(pool, request, (uint8_t*)room.data, &error));
  return shoal_py_finish(ok, reply);
}

PyObject* shoal_py_checkpoint(shoal_pool* pool) {
  size_t size = 0;
  bool ok = false;
  CALL_ENGINE(ok, shoal_shard_checkpoint(pool, NULL, &size, &error));
  PyObject* request = ok ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size) : NULL;
  uint8_t* data = request ? (uint8_t*)PyBytes_AsString(request) : NULL;
  ok = request != NULL;
  if (ok) CALL_ENGINE(ok, shoal_shard_checkpoint(pool, data, &size, &error));
  return shoal_py_finish(ok, request);
}

//-------------------------------------------- pools ----------------------------------------------

shoal_pool* shoal_py_create_pool(const shoal_pool_desc* desc, PyObject* backend, PyObject* owner) {
  shoal_pool_setup setup = {.release = shoal_py_release};
  int role = SHOAL_LOCAL;
  Py_ssize_t count = 0;
  PyObject* workers = NULL;
  if (backend && !PyArg_Parse(backend, "(iniO)", &role, &count, &setup.file, &workers)) return NULL;
  setup.role = (shoal_role)role;
  if (role == SHOAL_PARENT || role == SHOAL_CHILD) {
    setup.extra_bytes = shoal_processes_bytes((size_t)desc->num_envs, (size_t)count);
  }
  if (backend || (desc->env && desc->env->host_)) setup.owner = Py_NewRef(owner);

  shoal_pool* pool = NULL;
  bool ok = false;
  CALL_ENGINE(ok, shoal_pool_create_ex(desc, setup, &pool, &error));
  if (ok && role == SHOAL_PARENT) ok = attach_children(pool, workers, (size_t)count);
  if (ok && role == SHOAL_DRIVER) {
    CALL_ENGINE(ok, shoal_shards_attach(pool, (size_t)count, (shoal_link){begin, receive, workers},
                                        &error));
  }
  if (!ok) shoal_pool_destroy(pool);
  return ok ? pool : NULL;
}
