#include "python/describe.h"

#include <string.h>

#include "engine/model/array_spec.h"
#include "engine/step/fields.h"
#include "envs/catalog.h"
#include "python/results.h"
#include "xla/shapes.h"

// Returns an array with a number for each of a field's elements, or None if there are no numbers.
static PyObject* describe_each(const shoal_array_spec* field, const void* numbers,
                               shoal_dtype dtype) {
  if (!numbers) return Py_NewRef(Py_None);
  size_t count = shoal_array_elements(field);
  void* data = NULL;
  PyObject* array = shoal_py_make_array(&(shoal_array_spec){.dtype = dtype}, count, &data);
  if (array) memcpy(data, numbers, count * shoal_dtype_size(dtype));
  return array;
}

static PyObject* flag(bool value) {
  return value ? Py_True : Py_False;
}

static PyObject* describe_parts(const shoal_part* parts) {
  PyObject* list = PyList_New(0);
  for (const shoal_part* part = parts; list && part && part->name; part++) {
    shoal_py_append(
        &list, Py_BuildValue("{ss ss sn sn sn}", "name", part->name, "dtype",
                             shoal_dtype_name(part->dtype), "offset", (Py_ssize_t)part->offset,
                             "count", (Py_ssize_t)part->count, "stride", (Py_ssize_t)part->stride));
  }
  return list;
}

static PyObject* describe_field(const shoal_array_spec* field) {
  PyObject* shape = PyList_New(0);
  for (int axis = 0; shape && axis < shoal_array_rank(field); axis++) {
    shoal_py_append(&shape, PyLong_FromLong(shoal_axis_length(field->shape[axis])));
  }
  PyObject* low = shape ? describe_each(field, field->low, SHOAL_FLOAT64) : NULL;
  PyObject* high = low ? describe_each(field, field->high, SHOAL_FLOAT64) : NULL;
  PyObject* each = high ? describe_each(field, field->each_choices, SHOAL_INT32) : NULL;
  PyObject* starts = each ? describe_each(field, field->starts, SHOAL_FLOAT64) : NULL;
  PyObject* parts = starts ? describe_parts(field->parts) : NULL;
  return Py_BuildValue(
      "{ss ss sN si sN s(dd) sN sN sO sO sO sO sO sO sN sN}", "name", field->name, "dtype",
      shoal_dtype_name(field->dtype), "shape", shape, "choices", field->choices, "each_choices",
      each, "range", field->range[0], field->range[1], "low", low, "high", high, "is_binary",
      flag(field->is_binary), "is_text", flag(field->is_text), "is_info", flag(field->is_info),
      "is_step_only", flag(field->is_step_only), "is_converted", flag(field->is_converted),
      "is_carried", flag(field->is_carried), "parts", parts, "starts", starts);
}

static PyObject* describe_fields(const shoal_array_spec* fields, size_t count) {
  PyObject* list = PyList_New(0);
  for (size_t i = 0; list && i < count; i++) shoal_py_append(&list, describe_field(&fields[i]));
  return list;
}

// Returns a batch's fields of named state: its params, or the others.
static PyObject* describe_named(const shoal_batch* batch, bool are_params) {
  PyObject* list = PyList_New(0);
  for (size_t i = 0; list && i < batch->num_fields; i++) {
    if (shoal_field_is_param(&batch->fields[i]) != are_params) continue;
    shoal_py_append(&list, describe_field(&batch->fields[i].spec));
  }
  return list;
}

// Returns a list of the words up to a NULL, which is empty if there is no list.
static PyObject* describe_words(const char* const* words) {
  PyObject* list = PyList_New(0);
  for (; list && words && *words; words++) shoal_py_append(&list, PyUnicode_FromString(*words));
  return list;
}

static PyObject* describe_option(const shoal_option_spec* spec, const shoal_option* option,
                                 size_t index) {
  PyObject* words = describe_words(spec->words);
  return Py_BuildValue("{ss sn sd sd sO sO sO sN s(dd) sO sO sO sO}", "name", spec->name, "index",
                       (Py_ssize_t)index, "number", option->number, "second", option->second,
                       "is_flag", flag(spec->whole && spec->low == 0 && spec->high == 1), "is_text",
                       flag(spec->is_text), "is_param", flag(spec->is_param), "words", words,
                       "range", spec->low, spec->high, "is_whole", flag(spec->whole), "takes_none",
                       flag(spec->takes_none), "takes_pair", flag(spec->takes_pair), "is_range",
                       flag(spec->is_range));
}

static PyObject* describe_options(const shoal_option_spec* specs, const shoal_option* options) {
  PyObject* list = PyList_New(0);
  for (size_t i = 0; list && i < SHOAL_MAX_FIELDS && specs[i].name; i++) {
    shoal_py_append(&list, describe_option(&specs[i], &options[i], i));
  }
  return list;
}

static PyObject* describe_players(const shoal_batch* batch) {
  PyObject* names = PyList_New(0);
  for (size_t i = 0; names && i < batch->descriptor.num_players; i++) {
    const char* own = batch->env->name_player ? batch->env->name_player(batch->model, i) : NULL;
    shoal_py_append(&names,
                    own ? PyUnicode_FromString(own) : PyUnicode_FromFormat("player_%zu", i));
  }
  return names;
}

PyObject* shoal_py_describe_batch(const shoal_batch* batch) {
  const shoal_pool_spec* spec = &batch->spec;
  const shoal_descriptor* descriptor = &batch->descriptor;
  PyObject* dict = Py_BuildValue(
      "{sn sn si si ss sd sO sO sO sO}", "num_envs", (Py_ssize_t)spec->num_envs, "batch_size",
      (Py_ssize_t)spec->batch_size, "num_threads", spec->num_threads, "max_episode_steps",
      spec->max_episode_steps, "isa", spec->isa, "step_nanos", spec->step_nanos, "can_fail",
      flag(batch->env->can_fail), "can_render", flag(batch->env->render && descriptor->frame.name),
      "has_half_a_renderer", flag(!batch->env->render != !descriptor->frame.name), "takes_jax_keys",
      flag(batch->env->takes_jax_keys));
#define DESCRIBE(key, value) \
  if (dict) shoal_py_set_item(&dict, key, value)
  DESCRIBE("state", describe_fields(descriptor->columns, descriptor->num_columns));
  DESCRIBE("outputs", describe_fields(batch->table.outputs, batch->table.num_outputs));
  DESCRIBE("step_columns",
           describe_fields(batch->table.step_columns, batch->table.num_step_columns));
  DESCRIBE("shares_statistics", PyBool_FromLong(shoal_plan_shares(batch->plan)));
  DESCRIBE("players", describe_players(batch));
  DESCRIBE("takes_turns", PyBool_FromLong(descriptor->takes_turns));
  DESCRIBE("action", describe_field(&descriptor->action));
  DESCRIBE("actions", describe_fields(descriptor->actions, descriptor->num_actions));
  DESCRIBE("options", describe_options(batch->env->options, batch->options));
  DESCRIBE("reset_options",
           describe_options(batch->env->reset_options, batch->default_reset_options));
  DESCRIBE("array_params", describe_fields(descriptor->array_params, descriptor->num_array_params));
  DESCRIBE("action_names", describe_words(spec->layout.action_names_));
  DESCRIBE("state_fields", describe_named(batch, false));
  DESCRIBE("param_fields", describe_named(batch, true));
  return dict;
}

PyObject* shoal_py_option_names(const shoal_env* env, shoal_py_option_kind kind) {
  PyObject* names = PyList_New(0);
  for (size_t i = 0; names && i < SHOAL_MAX_FIELDS && env->options[i].name; i++) {
    if (kind == SHOAL_PY_PARAMS && !env->options[i].is_param) continue;
    if (kind == SHOAL_PY_TEXTS && !env->options[i].is_text) continue;
    shoal_py_append(&names, PyUnicode_InternFromString(env->options[i].name));
  }
  const shoal_field* field = kind == SHOAL_PY_ALL_OPTIONS ? env->layout.array_params_ : NULL;
  for (; names && field && field->name; field++) {
    shoal_py_append(&names, PyUnicode_InternFromString(field->name));
  }
  return names;
}

PyObject* shoal_py_array_ranks(const shoal_env* env) {
  PyObject* dict = PyDict_New();
  for (const shoal_field* field = env->layout.array_params_; dict && field && field->name;
       field++) {
    int rank = 0;
    while (rank < SHOAL_MAX_RANK && field->shape[rank]) rank++;
    shoal_py_set_item(&dict, field->name, PyLong_FromLong(rank));
  }
  return dict;
}

// Returns the option names of each preset, by the preset's name.
static PyObject* describe_presets(const shoal_preset* presets) {
  PyObject* dict = PyDict_New();
  for (const shoal_preset* preset = presets; dict && preset && preset->name; preset++) {
    shoal_py_set_item(&dict, preset->name,
                      shoal_py_option_names(preset->env, SHOAL_PY_ALL_OPTIONS));
  }
  return dict;
}

static PyObject* option_value(const shoal_option* option) {
  if (option->text) return PyUnicode_FromString(option->text);
  if (option->is_pair) return Py_BuildValue("(dd)", option->number, option->second);
  return PyFloat_FromDouble(option->number);
}

static PyObject* describe_implied(const shoal_catalog_entry* entry) {
  PyObject* dict = PyDict_New();
  for (size_t i = 0; dict && i < shoal_catalog_count_implied(entry); i++) {
    shoal_py_set_item(&dict, entry->implied[i].name, option_value(&entry->implied[i]));
  }
  return dict;
}

static PyObject* describe_entry(const shoal_catalog_entry* entry) {
  const shoal_listing* listing = &entry->listing;
  const shoal_env* env = shoal_catalog_variant(entry, SHOAL_BASELINE);
  PyObject* options = shoal_py_option_names(env, SHOAL_PY_ALL_OPTIONS);
  PyObject* params = options ? shoal_py_option_names(env, SHOAL_PY_PARAMS) : NULL;
  PyObject* texts = params ? shoal_py_option_names(env, SHOAL_PY_TEXTS) : NULL;
  PyObject* ranks = texts ? shoal_py_array_ranks(env) : NULL;
  PyObject* implied = ranks ? describe_implied(entry) : NULL;
  PyObject* presets = implied ? describe_presets(entry->presets) : NULL;
  return Py_BuildValue("{ss ss si sd sN sN sN sN sN sN sO}", "id", listing->id, "family",
                       listing->family, "max_episode_steps", listing->max_episode_steps,
                       "reward_threshold", listing->reward_threshold, "option_names", options,
                       "param_names", params, "text_names", texts, "array_ranks", ranks, "implied",
                       implied, "presets", presets, "is_portable",
                       env->is_portable ? Py_True : Py_False);
}

PyObject* shoal_py_describe_catalog(void) {
  PyObject* list = PyList_New(0);
  for (size_t i = 0; list && shoal_catalog_at(i); i++) {
    shoal_py_append(&list, describe_entry(shoal_catalog_at(i)));
  }
  return list;
}

static PyObject* describe_specs(const shoal_buffer_spec* specs) {
  PyObject* list = PyList_New(0);
  for (size_t i = 0; list && i < shoal_count_specs(specs); i++) {
    shoal_py_append(&list, Py_BuildValue("{ss ss ss}", "name", specs[i].name, "dtype",
                                         shoal_dtype_name(specs[i].dtype), "shape",
                                         specs[i].shape ? specs[i].shape : ""));
  }
  return list;
}

static PyObject* describe_one_op(const shoal_op* op) {
  PyObject* attributes = PyList_New(0);
  for (size_t i = 0; attributes && i < SHOAL_MAX_DECLARED && op->attributes[i].name; i++) {
    const shoal_attribute_spec* spec = &op->attributes[i];
    shoal_py_append(&attributes,
                    Py_BuildValue("{ss si sd sO}", "name", spec->name, "kind", (int)spec->kind,
                                  "default", spec->preset, "is_required", flag(spec->is_required)));
  }
  PyObject* inputs = attributes ? describe_specs(op->inputs) : NULL;
  PyObject* outputs = inputs ? describe_specs(op->outputs) : NULL;
  PyObject* constants = outputs ? describe_specs(op->constants) : NULL;
  return Py_BuildValue("{ss sN sN sN sN sO sO sO}", "name", op->name, "attributes", attributes,
                       "inputs", inputs, "outputs", outputs, "constants", constants, "has_kernels",
                       flag(op->has_kernels), "is_capturable", flag(op->is_capturable),
                       "has_effects", flag(op->has_effects));
}

PyObject* shoal_py_describe_op(const shoal_op* op) {
  PyObject* list = PyList_New(0);
  if (list) shoal_py_append(&list, describe_one_op(op));
  if (list && op->gradient) shoal_py_append(&list, describe_one_op(op->gradient));
  return list;
}
