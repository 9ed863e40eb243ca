// The type shoal._core.Op: a user's op, from a shared library. XLA makes its calls.

#include "python/binding.h"

#include <dlfcn.h>
#include <string.h>

#include "base/dtype.h"
#include "python/describe.h"
#include "xla/user_ops.h"

typedef struct op_object {
  PyObject ob_base;
  const shoal_op* op;
  shoal_user_op* entry;  // NULL until it is opened
} op_object;

// Arrays that came as (dtype's name, shape), or with their bytes as a third item.
typedef struct buffer_list {
  size_t count;
  shoal_buffer items[SHOAL_MAX_DECLARED];
  int64_t dims[SHOAL_MAX_DECLARED][SHOAL_MAX_AXES];
} buffer_list;

static bool read_buffer(PyObject* item, shoal_buffer* buffer, int64_t* dims) {
  const char* dtype = NULL;
  PyObject* shape = NULL;
  PyObject* bytes = NULL;
  *buffer = (shoal_buffer){.dims = dims, .count = 1};
  if (!PyArg_ParseTuple(item, "sO!|S", &dtype, &PyTuple_Type, &shape, &bytes)) return false;
  if (bytes) buffer->data = PyBytes_AsString(bytes);
  for (int known = SHOAL_BOOL; known <= SHOAL_BFLOAT16; known++) {
    if (strcmp(dtype, shoal_dtype_name((shoal_dtype)known)) == 0)
      buffer->dtype = (shoal_dtype)known;
  }
  if (PyTuple_Size(shape) > SHOAL_MAX_AXES) {
    return PyErr_Format(PyExc_ValueError, "an op's arrays have at most %d axes", SHOAL_MAX_AXES);
  }
  buffer->rank = (int)PyTuple_Size(shape);
  for (int axis = 0; axis < buffer->rank && !PyErr_Occurred(); axis++) {
    dims[axis] = PyLong_AsLongLong(PyTuple_GetItem(shape, axis));
    buffer->count *= (size_t)dims[axis];
  }
  return !PyErr_Occurred();
}

static bool read_buffers(PyObject* list, buffer_list* buffers) {
  buffers->count = (size_t)PyList_Size(list);
  bool ok = true;
  for (size_t i = 0; ok && i < buffers->count && i < SHOAL_MAX_DECLARED; i++) {
    ok = read_buffer(PyList_GetItem(list, (Py_ssize_t)i), &buffers->items[i], buffers->dims[i]);
  }
  return ok;
}

static PyObject* op_describe(op_object* self, PyObject* Py_UNUSED(nothing)) {
  return shoal_py_describe_op(self->op);
}

static PyObject* op_open(op_object* self, PyObject* arguments) {
  const char* digest = NULL;
  PyObject* list = NULL;
  buffer_list constants;
  bool ok = PyArg_ParseTuple(arguments, "sO!", &digest, &PyList_Type, &list) &&
            read_buffers(list, &constants);
  if (ok) {
    CALL_ENGINE(ok, shoal_user_op_open(self->op, digest, constants.items, constants.count,
                                       &self->entry, &error));
  }
  return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject* op_close(op_object* self, PyObject* Py_UNUSED(nothing)) {
  PyThreadState* thread = PyEval_SaveThread();
  if (self->entry) shoal_user_op_close(self->entry);
  PyEval_RestoreThread(thread);
  return Py_NewRef(Py_None);
}

static PyObject* infer_outputs(const shoal_op* op, const shoal_axes* axes) {
  PyObject* shapes = PyList_New(0);
  for (size_t i = 0; shapes && i < shoal_count_specs(op->outputs); i++) {
    int rank = 0;
    int64_t dims[SHOAL_MAX_AXES];
    shoal_error error;
    shoal_status status = shoal_axes_infer(axes, &op->outputs[i], &rank, dims, &error);
    PyObject* shape = status ? shoal_py_raise(status, &error) : PyList_New(0);
    for (int axis = 0; shape && axis < rank; axis++)
      shoal_py_append(&shape, PyLong_FromLongLong(dims[axis]));
    shoal_py_append(&shapes, shape);
  }
  return shapes;
}

static PyObject* op_infer(op_object* self, PyObject* arguments, PyObject* keywords) {
  static char* names[] = {"inputs", "integers", "is_gradient", NULL};
  int is_gradient = 0;
  PyObject* list = NULL;
  PyObject* integers = NULL;
  buffer_list inputs;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O!O!$p", names, &PyList_Type, &list,
                                   &PyList_Type, &integers, &is_gradient) ||
      !read_buffers(list, &inputs)) {
    return NULL;
  }
  const shoal_op* op = is_gradient ? self->op->gradient : self->op;
  if (!op || !self->entry) return PyErr_Format(PyExc_RuntimeError, "there is no such open op");
  shoal_attribute values[SHOAL_MAX_DECLARED] = {{0}};
  for (Py_ssize_t i = 0; i < PyList_Size(integers) && i < SHOAL_MAX_DECLARED; i++) {
    values[i].integer = PyLong_AsLongLong(PyList_GetItem(integers, i));
    if (PyErr_Occurred()) return NULL;
  }

  shoal_op_call call = {inputs.items, .attributes = values, .num_inputs = inputs.count};
  shoal_axes axes;
  shoal_error error;
  shoal_status status = shoal_user_op_match(self->entry, op, &call, &axes, &error);
  return status ? shoal_py_raise(status, &error) : infer_outputs(op, &axes);
}

// The library is never unloaded: it may have handlers to run at exit.
static PyObject* op_new(PyTypeObject* type, PyObject* arguments, PyObject* Py_UNUSED(keywords)) {
  const char* path = NULL;
  if (!PyArg_ParseTuple(arguments, "y", &path)) return NULL;
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) return PyErr_Format(PyExc_OSError, "%s", dlerror());
  const shoal_op* op = dlsym(library, "shoal_op_v1");
  if (!op) return PyErr_Format(PyExc_LookupError, "shoal_op_v1");
  shoal_error error;
  shoal_status status = shoal_user_op_check(op, &error);
  if (status) return shoal_py_raise(status, &error);
  op_object* self = (op_object*)PyType_GenericAlloc(type, 0);
  if (self) self->op = op;
  return (PyObject*)self;
}

PyType_Spec* shoal_py_op_type(void) {
  static PyMethodDef methods[] = {
      {"describe", (PyCFunction)op_describe, METH_NOARGS},
      {"open", (PyCFunction)op_open, METH_VARARGS},
      {"infer", (PyCFunction)(void (*)(void))op_infer, METH_VARARGS | METH_KEYWORDS},
      {"close", (PyCFunction)op_close, METH_NOARGS},
      {NULL}};
  static PyType_Slot slots[] = {{Py_tp_new, op_new}, {Py_tp_methods, methods}, {0}};
  static PyType_Spec spec = {"shoal._core.Op", sizeof(op_object), 0, Py_TPFLAGS_DEFAULT, slots};
  return &spec;
}
