// The type shoal._core.Pure: a pure env's key, its snapshots, and what `shoal check` asks of it.
// XLA makes its other calls.

#include "python/binding.h"

#include <stdlib.h>

#include "base/system.h"
#include "engine/model/options.h"
#include "engine/pure/canary.h"
#include "engine/pure/resident.h"
#include "python/describe.h"
#include "python/inputs.h"
#include "python/results.h"
#include "xla/env_keys.h"
#include "xla/option_text.h"

typedef struct pure_object {
  PyObject ob_base;
  shoal_pure* pure;
  const char* env_key;
} pure_object;

static PyObject* pure_describe(pure_object* self, PyObject* Py_UNUSED(nothing)) {
  return shoal_py_describe_batch(&self->pure->batch);
}

static PyObject* pure_env_key(pure_object* self, PyObject* Py_UNUSED(nothing)) {
  size_t size = shoal_env_key_size_without_digest(self->env_key);
  return PyUnicode_FromStringAndSize(self->env_key, (Py_ssize_t)size);
}

static PyObject* pure_env_key_with_digest(pure_object* self, PyObject* Py_UNUSED(nothing)) {
  return PyUnicode_FromString(self->env_key);
}

static PyObject* pure_kernel_source(pure_object* self, PyObject* Py_UNUSED(nothing)) {
  if (!shoal_can_be_resident(&self->pure->batch)) return Py_NewRef(Py_None);
  char* text = shoal_resident_source(&self->pure->batch);
  PyObject* source = text ? PyBytes_FromString(text) : PyErr_NoMemory();
  free(text);
  return source;
}

static PyObject* pure_resident_room(pure_object* self, PyObject* Py_UNUSED(nothing)) {
  return PyLong_FromSize_t(shoal_resident_room(&self->pure->batch));
}

static PyObject* pure_reset_options(pure_object* self, PyObject* dict) {
  const shoal_batch* batch = &self->pure->batch;
  shoal_py_options given = {0};
  shoal_option resolved[SHOAL_MAX_FIELDS];
  bool ok = shoal_py_read_options(dict, &given);
  if (ok) {
    CALL_ENGINE(ok,
                shoal_options_for_reset(batch->env, given.items, given.count, resolved, &error));
  }
  char text[SHOAL_TEXT_BYTES] = "";
  for (size_t i = 0; ok && i < batch->num_reset_options; i++) {
    const shoal_option_spec* spec = &batch->env->reset_options[i];
    if (spec->is_text && resolved[i].text) {
      PyErr_Format(PyExc_TypeError, "a pure env's reset takes no text, such as %s", spec->name);
      ok = false;
    } else if (!spec->is_text && !shoal_option_is_preset(spec, &resolved[i])) {
      shoal_text_append_resolved(text, spec, &resolved[i]);
    }
  }
  Py_XDECREF(given.owner);
  return ok ? PyUnicode_FromString(text) : NULL;
}

static PyObject* pure_snapshot(pure_object* self, PyObject* arguments) {
  const shoal_batch* batch = &self->pure->batch;
  PyObject* dict = NULL;
  Py_ssize_t rows = 0;
  bool ok = PyArg_ParseTuple(arguments, "O!n", &PyDict_Type, &dict, &rows);
  shoal_py_array columns[SHOAL_MAX_COLUMNS] = {0};
  void* state[SHOAL_MAX_COLUMNS];
  for (size_t i = 0; ok && i < batch->descriptor.num_columns; i++) {
    PyObject* item = PyMapping_GetItemString(dict, batch->descriptor.columns[i].name);
    ok = item &&
         shoal_py_read_column(item, &batch->descriptor.columns[i], (size_t)rows, &columns[i]);
    Py_XDECREF(item);
    state[i] = (void*)columns[i].view.data;
  }

  shoal_selection envs = {NULL, (size_t)rows};
  PyObject* result =
      ok ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)shoal_snapshot_size(batch, envs.count))
         : NULL;
  if (result) shoal_snapshot_write(batch, state, envs, (uint8_t*)PyBytes_AsString(result));
  for (size_t i = 0; i < batch->descriptor.num_columns; i++) Py_XDECREF(columns[i].owner);
  return result;
}

static PyObject* pure_restore(pure_object* self, PyObject* arguments) {
  const shoal_batch* batch = &self->pure->batch;
  PyObject* object = NULL;
  Py_ssize_t rows = 0;
  shoal_bytes body;
  if (!PyArg_ParseTuple(arguments, "On", &object, &rows) || !shoal_py_read_bytes(object, &body)) {
    return NULL;
  }
  shoal_pure_call call = {(size_t)rows};
  PyObject* dict = PyDict_New();
  for (size_t i = 0; dict && i < batch->descriptor.num_columns; i++) {
    const shoal_array_spec* column = &batch->descriptor.columns[i];
    shoal_py_set_item(&dict, column->name, shoal_py_make_array(column, call.rows, &call.state[i]));
  }
  bool ok = dict != NULL;
  if (ok) CALL_ENGINE(ok, shoal_pure_restore(self->pure, body, &call, &error));
  return shoal_py_finish(ok, dict);
}

static PyObject* pure_play_with_canaries(pure_object* self, PyObject* arguments) {
  const shoal_batch* batch = &self->pure->batch;
  PyObject* object = NULL;
  Py_ssize_t steps = 0;
  int renders = 0;
  shoal_py_array actions = {0};
  bool ok = PyArg_ParseTuple(arguments, "Onp", &object, &steps, &renders) &&
            shoal_py_read_rows(object, &batch->descriptor.action, (size_t)steps, &actions);
  if (ok) CALL_ENGINE(ok, shoal_play_with_canaries(batch, actions.view, renders, &error));
  Py_XDECREF(actions.owner);
  return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject* pure_static_data(pure_object* self, PyObject* Py_UNUSED(nothing)) {
  const void* start = NULL;
  size_t size = shoal_static_data((uintptr_t)self->pure->batch.env->step, &start);
  return PyBytes_FromStringAndSize(start, (Py_ssize_t)size);
}

static PyObject* pure_new(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  shoal_py_options options = {0};
  shoal_pool_desc desc = {0};
  pure_object* self = (pure_object*)PyType_GenericAlloc(type, 0);
  bool ok = self && shoal_py_read_desc(arguments, keywords, &desc, &options);
  if (ok) CALL_ENGINE(ok, shoal_env_key_add(&desc, &self->pure, &self->env_key, &error));
  Py_XDECREF(options.owner);
  return shoal_py_finish(ok, (PyObject*)self);
}

PyType_Spec* shoal_py_pure_type(void) {
  static PyMethodDef methods[] = {
      {"describe", (PyCFunction)pure_describe, METH_NOARGS},
      {"env_key", (PyCFunction)pure_env_key, METH_NOARGS},
      {"env_key_with_digest", (PyCFunction)pure_env_key_with_digest, METH_NOARGS},
      {"kernel_source", (PyCFunction)pure_kernel_source, METH_NOARGS},
      {"reset_options", (PyCFunction)pure_reset_options, METH_O},
      {"resident_room", (PyCFunction)pure_resident_room, METH_NOARGS},
      {"snapshot", (PyCFunction)pure_snapshot, METH_VARARGS},
      {"restore", (PyCFunction)pure_restore, METH_VARARGS},
      {"play_with_canaries", (PyCFunction)pure_play_with_canaries, METH_VARARGS},
      {"static_data", (PyCFunction)pure_static_data, METH_NOARGS},
      {NULL}};
  static PyType_Slot slots[] = {{Py_tp_new, pure_new}, {Py_tp_methods, methods}, {0}};
  static PyType_Spec spec = {"shoal._core.Pure", sizeof(pure_object), 0, Py_TPFLAGS_DEFAULT, slots};
  return &spec;
}
