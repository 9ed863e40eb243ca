// The type shoal._core.Pool. For speed, its methods take only positional arguments; see _core.pyi.

#include "python/binding.h"

#include <string.h>

#include "engine/backends/shards.h"
#include "python/backends.h"
#include "python/describe.h"
#include "python/inputs.h"
#include "python/results.h"
#include "xla/handles.h"

typedef struct pool_object {
  PyObject ob_base;
  shoal_pool* pool;
  const shoal_pool_spec* spec;
  shoal_py_keys keys;
  shoal_py_spares spares;
  shoal_handle handle;     // its tag is zero while there is none
  PyObject* wait_for_jax;  // a callable, once there is a handle
  PyObject* pack;          // optional: makes one array of an action that has several fields
} pool_object;

//--------------------------------------- calling the engine --------------------------------------

// Waits for the JAX programs that this thread has dispatched. They run in the background, so a call
// from Python could otherwise overtake an earlier jitted one.
static bool wait_for_jax(pool_object* self) {
  if (!self->wait_for_jax) return true;
  PyObject* result = PyObject_CallNoArgs(self->wait_for_jax);
  Py_XDECREF(result);
  return result != NULL;
}

// Raises any error that a jitted call could not report itself.
static bool raise_deferred(pool_object* self) {
  shoal_error error;
  shoal_status status =
      self->wait_for_jax ? shoal_pool_take_deferred(self->pool, &error) : SHOAL_OK;
  if (status) shoal_py_raise(status, &error);
  return !status;
}

static bool warn_of_failures(pool_object* self) {
  shoal_error description;
  return !shoal_failures_take(&self->pool->failures, &description) ||
         PyErr_WarnFormat(PyExc_RuntimeWarning, 2, "%s", description.message) == 0;
}

// Ends a call that has reset or stepped envs.
static PyObject* finish(pool_object* self, bool ok, PyObject* result) {
  return shoal_py_finish(ok && warn_of_failures(self), result);
}

// Begins every call: checks its argument count, and lets earlier jitted calls finish.
static bool begin(pool_object* self, Py_ssize_t given, Py_ssize_t expected) {
  if (given == expected) return wait_for_jax(self) && raise_deferred(self);
  PyErr_Format(PyExc_TypeError, "expected %zd arguments, not %zd", expected, given);
  return false;
}

//------------------------------------------- methods ---------------------------------------------

static PyObject* reset_as(shoal_py_interface interface, pool_object* self,
                          PyObject* const* arguments, Py_ssize_t count) {
  shoal_py_reset reset = {0};
  shoal_timestep_arrays out;
  PyObject* result = NULL;
  if (begin(self, count, 4) && shoal_py_read_reset(arguments, self->spec->num_envs, &reset)) {
    // one env has no autoreset, so its plain reset does that work, as after a lost life in Atari
    reset.desc.is_automatic_ =
        interface == SHOAL_PY_ONE_ENV && arguments[0] == Py_None && !reset.desc.num_options;
    shoal_py_form form = {reset.rows, .interface = interface};
    result = shoal_py_make_results(&self->pool->batch, &self->keys, &self->spares, form, &out);
  }
  bool ok = result != NULL;
  if (ok) CALL_ENGINE(ok, shoal_pool_reset_ex(self->pool, &reset.desc, &out.out, &error));
  shoal_py_release_reset(&reset);
  return finish(self, ok, result);
}

static PyObject* pool_reset(pool_object* self, PyObject* const* arguments, Py_ssize_t count) {
  return reset_as(SHOAL_PY_POOL, self, arguments, count);
}

static PyObject* pool_gymnasium_reset(pool_object* self, PyObject* const* arguments,
                                      Py_ssize_t count) {
  return reset_as(SHOAL_PY_GYMNASIUM, self, arguments, count);
}

static PyObject* pool_reset_one(pool_object* self, PyObject* const* arguments, Py_ssize_t count) {
  return reset_as(SHOAL_PY_ONE_ENV, self, arguments, count);
}

typedef shoal_status reset_call(shoal_pool* pool, const shoal_reset_desc* desc, shoal_error* error);

static PyObject* call_with_reset(pool_object* self, PyObject* const* arguments, Py_ssize_t count,
                                 reset_call* call) {
  shoal_py_reset reset = {0};
  bool ok = begin(self, count, 4) && shoal_py_read_reset(arguments, self->spec->num_envs, &reset);
  if (ok) CALL_ENGINE(ok, call(self->pool, &reset.desc, &error));
  shoal_py_release_reset(&reset);
  return shoal_py_finish(ok, Py_NewRef(Py_None));
}

static PyObject* pool_async_reset(pool_object* self, PyObject* const* arguments, Py_ssize_t count) {
  return call_with_reset(self, arguments, count, shoal_pool_async_reset_ex);
}

static PyObject* pool_seed(pool_object* self, PyObject* const* arguments, Py_ssize_t count) {
  return call_with_reset(self, arguments, count, shoal_pool_seed);
}

typedef struct step_inputs {
  shoal_py_array actions;
  shoal_py_array ids;
} step_inputs;

static bool read_step(const pool_object* self, PyObject* given, PyObject* env_id, step_inputs* in) {
  if (!shoal_py_read_ids(env_id, &in->ids)) return false;
  size_t rows = in->ids.owner ? in->ids.view.rows : self->spec->num_envs;
  PyObject* actions = self->pack
                          ? PyObject_CallFunction(self->pack, "O(n)", given, (Py_ssize_t)rows)
                          : Py_NewRef(given);
  bool ok = actions &&
            shoal_py_read_rows(actions, &self->pool->batch.descriptor.action, rows, &in->actions);
  Py_XDECREF(actions);
  return ok;
}

static void release_step(step_inputs* in) {
  Py_XDECREF(in->actions.owner);
  Py_XDECREF(in->ids.owner);
}

// Takes the arguments (actions) or (actions, env_id, out).
static PyObject* step_as(shoal_py_interface interface, pool_object* self,
                         PyObject* const* arguments, Py_ssize_t count) {
  bool has_all = count == 3;
  PyObject* env_id = has_all ? arguments[1] : Py_None;
  bool is_async = self->spec->batch_size < self->spec->num_envs;
  step_inputs in = {0};
  shoal_timestep_arrays out;
  PyObject* result = NULL;
  if (begin(self, count, has_all ? 3 : 1) && read_step(self, arguments[0], env_id, &in)) {
    size_t rows = is_async ? self->spec->batch_size : in.actions.view.rows;
    shoal_py_form form = {rows, .is_step = true, .interface = interface,
                          .out = has_all ? arguments[2] : NULL};
    result = shoal_py_make_results(&self->pool->batch, &self->keys, &self->spares, form, &out);
  }

  bool ok = result != NULL;
  shoal_array actions = in.actions.view;
  if (ok && is_async) {
    CALL_ENGINE(ok, shoal_pool_send_ex((shoal_call_flags){.is_before_recv = true}, self->pool,
                                       actions, in.ids.view, &error));
    if (ok) CALL_ENGINE(ok, shoal_pool_recv_ex(self->pool, 0, &out.out, &error));
  } else if (ok) {
    CALL_ENGINE(ok, shoal_pool_step_ex((shoal_call_flags){0}, self->pool, actions, in.ids.view,
                                       &out.out, &error));
  }
  release_step(&in);
  return finish(self, ok, result);
}

static PyObject* pool_step(pool_object* self, PyObject* const* arguments, Py_ssize_t count) {
  return step_as(SHOAL_PY_POOL, self, arguments, count);
}

static PyObject* pool_gymnasium_step(pool_object* self, PyObject* const* arguments,
                                     Py_ssize_t count) {
  return step_as(SHOAL_PY_GYMNASIUM, self, arguments, count);
}

// Steps a pool of one env. The reward and the flags are Python's own numbers, so need no arrays.
static PyObject* pool_step_one(pool_object* self, PyObject* given) {
  if (!begin(self, 0, 0)) return NULL;
  const shoal_batch* batch = &self->pool->batch;
  if (batch->num_rewards > 1) return PyErr_Format(PyExc_TypeError, "this env has several rewards");
  PyObject* packed =
      self->pack ? PyObject_CallFunction(self->pack, "O()", given) : Py_NewRef(given);
  shoal_py_array action = {0};
  shoal_timestep_arrays out;
  PyObject* outputs = NULL;
  if (packed && shoal_py_read_row(packed, &batch->descriptor.action, &action)) {
    shoal_py_form form = {1, .interface = SHOAL_PY_ONE_ENV};
    outputs = shoal_py_make_results(batch, &self->keys, &self->spares, form, &out);
  }

  double reward = 0;
  uint8_t flags[2] = {0};
  shoal_timestep timestep = {out.outputs, &flags[0], &flags[1], .reward64 = &reward};
  bool ok = outputs != NULL;
  if (ok) {
    CALL_ENGINE(ok, shoal_pool_step_ex((shoal_call_flags){.runs_past_ends = true}, self->pool,
                                       action.view, (shoal_array){0}, &timestep, &error));
  }
  PyObject* result = NULL;
  if (ok) {
    result =
        Py_BuildValue("(OdNNO)", PyTuple_GetItem(outputs, 0), reward, PyBool_FromLong(flags[0]),
                      PyBool_FromLong(flags[1]), PyTuple_GetItem(outputs, 1));
  }
  Py_XDECREF(outputs);
  Py_XDECREF(action.owner);
  Py_XDECREF(packed);
  return finish(self, result != NULL, result);
}

static PyObject* pool_send(pool_object* self, PyObject* const* arguments, Py_ssize_t count) {
  step_inputs in = {0};
  bool ok = begin(self, count, 2) && read_step(self, arguments[0], arguments[1], &in);
  if (ok) CALL_ENGINE(ok, shoal_pool_send(self->pool, in.actions.view, in.ids.view, &error));
  release_step(&in);
  return shoal_py_finish(ok, Py_NewRef(Py_None));
}

// Reads an integer from 0 to below `end`.
static bool read_index(PyObject* object, size_t end, size_t* index) {
  *index = PyLong_AsSize_t(object);
  if (*index >= end && !PyErr_Occurred()) PyErr_SetObject(PyExc_IndexError, object);
  return *index < end;
}

static PyObject* pool_recv(pool_object* self, PyObject* const* arguments, Py_ssize_t count) {
  size_t rows = 0;
  if (!begin(self, count, 2) || !read_index(arguments[0], self->spec->num_envs + 1, &rows)) {
    return NULL;
  }
  shoal_timestep_arrays out;
  shoal_py_form form = {rows ? rows : self->spec->batch_size, .is_step = true, .out = arguments[1]};
  PyObject* result =
      shoal_py_make_results(&self->pool->batch, &self->keys, &self->spares, form, &out);
  bool ok = result != NULL;
  if (ok) CALL_ENGINE(ok, shoal_pool_recv_ex(self->pool, form.rows, &out.out, &error));
  return finish(self, ok, result);
}

// Reads env ids, and sets `rows` to their count. That is capped at num_envs, as the engine will
// refuse any more.
static bool read_selection(const pool_object* self, PyObject* env_id, shoal_py_array* ids,
                           size_t* rows) {
  if (!shoal_py_read_ids(env_id, ids)) return false;
  *rows =
      ids->owner && ids->view.rows < self->spec->num_envs ? ids->view.rows : self->spec->num_envs;
  return true;
}

// Finds a state column by its name, or raises KeyError.
static bool find_column(const pool_object* self, PyObject* name, size_t* index) {
  const char* text = PyUnicode_AsUTF8AndSize(name, NULL);
  if (!text) return false;
  for (*index = 0; *index < self->pool->batch.descriptor.num_columns; ++*index) {
    if (strcmp(self->pool->batch.descriptor.columns[*index].name, text) == 0) return true;
  }
  PyErr_SetObject(PyExc_KeyError, name);
  return false;
}

static PyObject* pool_column(pool_object* self, PyObject* const* arguments, Py_ssize_t count) {
  size_t column = 0;
  shoal_py_array ids = {0};
  size_t rows = 0;
  void* data = NULL;
  PyObject* result = NULL;
  if (begin(self, count, 2) && find_column(self, arguments[0], &column) &&
      read_selection(self, arguments[1], &ids, &rows)) {
    result = shoal_py_make_array(&self->pool->batch.descriptor.columns[column], rows, &data);
  }
  bool ok = result != NULL;
  if (ok) CALL_ENGINE(ok, shoal_pool_read_column(self->pool, column, ids.view, data, &error));
  Py_XDECREF(ids.owner);
  return shoal_py_finish(ok, result);
}

static PyObject* pool_set_column(pool_object* self, PyObject* const* arguments, Py_ssize_t count) {
  size_t column = 0;
  shoal_py_array rows = {0};
  const shoal_array_spec* state = self->pool->batch.descriptor.columns;
  bool ok = begin(self, count, 2) && find_column(self, arguments[0], &column) &&
            shoal_py_read_column(arguments[1], &state[column], self->spec->num_envs, &rows);
  if (ok) CALL_ENGINE(ok, shoal_pool_write_column(self->pool, column, rows.view.data, &error));
  Py_XDECREF(rows.owner);
  return shoal_py_finish(ok, Py_NewRef(Py_None));
}

static PyObject* pool_get(pool_object* self, PyObject* const* arguments, Py_ssize_t count) {
  const char* name = begin(self, count, 2) ? PyUnicode_AsUTF8AndSize(arguments[0], NULL) : NULL;
  if (!name) return NULL;
  shoal_error unknown;
  const shoal_named_field* field = shoal_field_find(&self->pool->batch, name, &unknown);
  if (!field) return shoal_py_raise(SHOAL_BAD_VALUE, &unknown);

  shoal_py_array ids = {0};
  size_t rows = 0;
  void* data = NULL;
  bool ok = read_selection(self, arguments[1], &ids, &rows);
  PyObject* result = ok ? shoal_py_make_array(&field->spec, rows, &data) : NULL;
  ok = result != NULL;
  if (ok) CALL_ENGINE(ok, shoal_pool_get(self->pool, field, ids.view, data, &error));
  Py_XDECREF(ids.owner);
  return shoal_py_finish(ok, result);
}

static PyObject* pool_set(pool_object* self, PyObject* const* arguments, Py_ssize_t count) {
  shoal_py_array ids = {0};
  size_t rows = 0;
  shoal_py_assignment given = {0};
  bool ok = begin(self, count, 2) && read_selection(self, arguments[1], &ids, &rows) &&
            shoal_py_read_assignment(arguments[0], &self->pool->batch,
                                     ids.owner ? ids.view.rows : rows, &given);
  if (ok) CALL_ENGINE(ok, shoal_pool_set(self->pool, &given.assignment, ids.view, &error));
  Py_XDECREF(ids.owner);
  Py_XDECREF(given.owner);
  return finish(self, ok, Py_NewRef(Py_None));
}

static PyObject* pool_render(pool_object* self, PyObject* env_id) {
  shoal_py_array ids = {0};
  void* data = NULL;
  PyObject* result = NULL;
  size_t rows = 0;
  if (begin(self, 0, 0) && read_selection(self, env_id, &ids, &rows)) {
    shoal_array_spec frame = self->pool->batch.descriptor.frame;
    frame.dtype = SHOAL_UINT8;
    result = shoal_py_make_array(&frame, rows, &data);
  }
  bool ok = result != NULL;
  if (ok) CALL_ENGINE(ok, shoal_pool_render(self->pool, ids.view, data, &error));
  Py_XDECREF(ids.owner);
  return shoal_py_finish(ok, result);
}

static PyObject* pool_snapshot(pool_object* self, PyObject* env_id) {
  shoal_py_array ids = {0};
  size_t rows = 0;
  PyObject* result = NULL;
  if (begin(self, 0, 0) && read_selection(self, env_id, &ids, &rows)) {
    result =
        PyBytes_FromStringAndSize(NULL, (Py_ssize_t)shoal_snapshot_size(&self->pool->batch, rows));
  }
  bool ok = result != NULL;
  uint8_t* out = ok ? (uint8_t*)PyBytes_AsString(result) : NULL;
  if (ok) CALL_ENGINE(ok, shoal_pool_snapshot(self->pool, ids.view, out, &error));
  Py_XDECREF(ids.owner);
  return shoal_py_finish(ok, result);
}

static PyObject* pool_restore(pool_object* self, PyObject* const* arguments, Py_ssize_t count) {
  shoal_bytes body = {0};
  shoal_py_array ids = {0};
  shoal_py_form form = {0};
  shoal_timestep_arrays out;
  PyObject* result = NULL;
  if (begin(self, count, 2) && shoal_py_read_bytes(arguments[0], &body) &&
      read_selection(self, arguments[1], &ids, &form.rows)) {
    result = shoal_py_make_results(&self->pool->batch, &self->keys, &self->spares, form, &out);
  }
  bool ok = result != NULL;
  if (ok) CALL_ENGINE(ok, shoal_pool_restore(self->pool, body, ids.view, &out.out, &error));
  Py_XDECREF(ids.owner);
  return shoal_py_finish(ok, result);
}

static PyObject* pool_count_in_flight(pool_object* self, PyObject* Py_UNUSED(nothing)) {
  size_t count = 0;
  bool ok = begin(self, 0, 0);
  if (ok) CALL_ENGINE(ok, shoal_pool_count_in_flight(self->pool, &count, &error));
  return ok ? PyLong_FromSize_t(count) : NULL;
}

// The handle is opened and closed under the GIL, so two threads cannot both do either.
static PyObject* pool_handle(pool_object* self, PyObject* wait) {
  // this call only checks that the pool is usable
  size_t count = 0;
  bool ok = false;
  CALL_ENGINE(ok, shoal_pool_count_in_flight(self->pool, &count, &error));
  if (!ok) return NULL;
  if (!self->handle.tag) {
    shoal_error error;
    shoal_status status = shoal_handle_open(self->pool, &self->handle, &error);
    if (status) return shoal_py_raise(status, &error);
  }
  if (!self->wait_for_jax) self->wait_for_jax = Py_NewRef(wait);
  return Py_BuildValue("(II)", self->handle.slot, self->handle.tag);
}

static void drop_handle(pool_object* self) {
  if (self->handle.tag) shoal_handle_close(self->handle);
  self->handle.tag = 0;
}

static PyObject* pool_close(pool_object* self, PyObject* Py_UNUSED(nothing)) {
  bool ok = wait_for_jax(self);
  if (ok) CALL_ENGINE(ok, shoal_pool_close(self->pool, &error));
  if (ok) drop_handle(self);
  shoal_py_spares_clear(&self->spares);
  return shoal_py_finish(ok && raise_deferred(self), Py_NewRef(Py_None));
}

static PyObject* pool_adapt(pool_object* self, PyObject* arguments) {
  PyObject* arrange = NULL;
  PyObject* pack = NULL;
  if (!PyArg_ParseTuple(arguments, "OO", &arrange, &pack)) return NULL;
  Py_CLEAR(self->keys.arrange);
  Py_CLEAR(self->pack);
  if (arrange != Py_None) self->keys.arrange = Py_NewRef(arrange);
  if (pack != Py_None) self->pack = Py_NewRef(pack);
  return Py_NewRef(Py_None);
}

static PyObject* pool_call_host(pool_object* self, PyObject* env_id) {
  shoal_py_array ids = {0};
  bool ok = begin(self, 0, 0) && shoal_py_read_ids(env_id, &ids);
  if (ok) CALL_ENGINE(ok, shoal_pool_call(self->pool, ids.view, &error));
  Py_XDECREF(ids.owner);
  return finish(self, ok, Py_NewRef(Py_None));
}

static PyObject* pool_await_shard(pool_object* self, PyObject* Py_UNUSED(nothing)) {
  size_t count = 0;
  bool ok = begin(self, 0, 0);
  if (ok) CALL_ENGINE(ok, shoal_shards_await_one(self->pool, &count, &error));
  return ok ? PyLong_FromSize_t(count) : NULL;
}

static PyObject* pool_serve_parent(pool_object* self, PyObject* arguments) {
  return shoal_py_serve_parent(self->pool, arguments);
}

static PyObject* pool_serve_driver(pool_object* self, PyObject* arguments) {
  return shoal_py_serve_driver(self->pool, arguments);
}

static PyObject* pool_checkpoint(pool_object* self, PyObject* Py_UNUSED(nothing)) {
  return shoal_py_checkpoint(self->pool);
}

static PyObject* pool_describe(pool_object* self, PyObject* Py_UNUSED(nothing)) {
  return shoal_py_describe_batch(&self->pool->batch);
}

//-------------------------------------------- the type -------------------------------------------

static PyObject* pool_new(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  shoal_py_options options = {0};
  shoal_pool_desc desc = {0};
  pool_object* self = (pool_object*)PyType_GenericAlloc(type, 0);
  bool ok = self && shoal_py_read_desc(arguments, keywords, &desc, &options);
  PyObject* backend = PyTuple_Size(arguments) > 1 ? PyTuple_GetItem(arguments, 1) : Py_None;
  if (ok) self->pool = shoal_py_create_pool(&desc, backend == Py_None ? NULL : backend, arguments);
  ok = ok && self->pool;
  Py_XDECREF(options.owner);

  if (ok) self->spec = shoal_pool_describe(self->pool);
  return shoal_py_finish(ok && shoal_py_make_keys(&self->pool->batch, &self->keys),
                         (PyObject*)self);
}

static void pool_dealloc(pool_object* self) {
  PyTypeObject* type = Py_TYPE((PyObject*)self);
  drop_handle(self);
  // this waits for workers, and a library that an env calls may want the GIL for a callback
  PyThreadState* thread = PyEval_SaveThread();
  shoal_pool_destroy(self->pool);
  PyEval_RestoreThread(thread);
  shoal_py_release_keys(&self->keys);
  shoal_py_spares_clear(&self->spares);
  Py_XDECREF(self->wait_for_jax);
  Py_XDECREF(self->pack);
  ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
  Py_DECREF(type);
}

#define METHOD(name, flags) \
  { #name, (PyCFunction)(void (*)(void))pool_##name, flags }

PyType_Spec* shoal_py_pool_type(void) {
  static PyMethodDef methods[] = {
      METHOD(reset, METH_FASTCALL),
      METHOD(gymnasium_reset, METH_FASTCALL),
      METHOD(reset_one, METH_FASTCALL),
      METHOD(async_reset, METH_FASTCALL),
      METHOD(step, METH_FASTCALL),
      METHOD(gymnasium_step, METH_FASTCALL),
      METHOD(step_one, METH_O),
      METHOD(send, METH_FASTCALL),
      METHOD(recv, METH_FASTCALL),
      METHOD(column, METH_FASTCALL),
      METHOD(set_column, METH_FASTCALL),
      METHOD(get, METH_FASTCALL),
      METHOD(set, METH_FASTCALL),
      METHOD(snapshot, METH_O),
      METHOD(restore, METH_FASTCALL),
      METHOD(render, METH_O),
      METHOD(handle, METH_O),
      METHOD(close, METH_NOARGS),
      METHOD(adapt, METH_VARARGS),
      METHOD(call_host, METH_O),
      METHOD(await_shard, METH_NOARGS),
      METHOD(serve_parent, METH_VARARGS),
      METHOD(serve_driver, METH_VARARGS),
      METHOD(checkpoint, METH_NOARGS),
      METHOD(describe, METH_NOARGS),
      METHOD(seed, METH_FASTCALL),
      METHOD(count_in_flight, METH_NOARGS),
      {NULL},
  };
  static PyType_Slot slots[] = {
      {Py_tp_new, pool_new}, {Py_tp_dealloc, pool_dealloc}, {Py_tp_methods, methods}, {0}};
  static PyType_Spec spec = {"shoal._core.Pool", sizeof(pool_object), 0,
                             Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  return &spec;
}
