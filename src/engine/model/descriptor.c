#include "engine/model/descriptor.h"

#include <stdlib.h>
#include <string.h>

#include "base/fnv.h"
#include "engine/model/declaration.h"
#include "engine/model/host.h"
#include "envs/migration.h"

static const shoal_array_spec own_columns[SHOAL_OWN_COLUMNS] = {
    [SHOAL_RANDOM] = {"_random", SHOAL_UINT64, {5}},
    [SHOAL_ELAPSED] = {"_elapsed", SHOAL_INT32},
    [SHOAL_PHASE] = {"_phase", SHOAL_UINT8},
};

//--------------------------------------- from the layout -----------------------------------------

static shoal_status read_field(const shoal_field* field, shoal_array_spec* spec,
                               shoal_error* error) {
  *spec = (shoal_array_spec){field->name,
                             field->dtype,
                             .choices = field->choices,
                             .each_choices = field->each_choices,
                             .range = {field->range[0], field->range[1]},
                             .low = field->low,
                             .high = field->high,
                             .is_binary = field->is_binary,
                             .is_text = field->is_text,
                             .is_info = field->is_info,
                             .is_step_only = field->is_step_only,
                             .is_carried = field->is_carried_,
                             .parts = field->parts,
                             .member_offset = field->member_offset_,
                             .member_bytes = field->member_bytes_};
  memcpy(spec->shape, field->shape, sizeof field->shape);
  int rank = shoal_array_rank(spec);
  for (const int32_t* axis = field->more_axes_; axis && *axis; axis++) {
    if (rank == SHOAL_MAX_ARRAY_RANK) {
      return shoal_fail(error, SHOAL_BAD_VALUE, "the env's field '%s' has more than %d axes",
                        field->name, SHOAL_MAX_ARRAY_RANK);
    }
    spec->shape[rank++] = *axis;
  }
  return SHOAL_OK;
}

// Reads one of a layout's lists, which ends at its first field without a name.
static shoal_status read_fields(const shoal_field fields[SHOAL_MAX_FIELDS], shoal_array_spec* specs,
                                size_t* count, shoal_error* error) {
  for (*count = 0; *count < SHOAL_MAX_FIELDS && fields[*count].name; ++*count) {
    if (read_field(&fields[*count], &specs[*count], error)) return SHOAL_BAD_VALUE;
  }
  return SHOAL_OK;
}

// Appends a list that a layout points to, which may be NULL, to specs that have room for `most`.
static shoal_status append_fields(const char* kind, const shoal_field* list, size_t most,
                                  shoal_array_spec* specs, size_t* count, shoal_error* error) {
  for (const shoal_field* field = list; field && field->name; field++) {
    if (*count == most) {
      return shoal_fail(error, SHOAL_BAD_VALUE, "the env has more than %zu %s", most, kind);
    }
    if (read_field(field, &specs[(*count)++], error)) return SHOAL_BAD_VALUE;
  }
  return SHOAL_OK;
}

static shoal_status read_lists(shoal_descriptor* self, const shoal_layout* layout,
                               shoal_error* error) {
  bool has_failed = read_fields(layout->outputs, self->outputs, &self->num_outputs, error) ||
                    append_fields("outputs", layout->more_outputs_, SHOAL_MAX_OUTPUTS,
                                  self->outputs, &self->num_outputs, error) ||
                    append_fields("array params", layout->array_params_, SHOAL_MAX_ARRAY_PARAMS_,
                                  self->array_params, &self->num_array_params, error) ||
                    append_fields("fields", layout->fields, SHOAL_MAX_FIELDS, self->fields,
                                  &self->num_fields, error);
  return has_failed ? SHOAL_BAD_VALUE : SHOAL_OK;
}

static shoal_status read_columns(shoal_descriptor* self, const shoal_env* env,
                                 const shoal_layout* layout, shoal_error* error) {
  shoal_status status = read_fields(layout->state, self->columns, &self->num_env_columns, error);
  for (size_t i = 0; env->history_ && i < self->num_env_columns; i++) {
    self->columns[i].optional = env->history_->optional;
  }
  for (size_t i = 0; i < self->num_env_columns; i++) {
    self->carried_columns |= (uint32_t)self->columns[i].is_carried << i;
  }
  memcpy(self->columns + self->num_env_columns, own_columns, sizeof own_columns);
  self->num_columns = self->num_env_columns + SHOAL_OWN_COLUMNS;
  return status;
}

static shoal_status read_host(shoal_descriptor* self, const shoal_host* host, shoal_error* error) {
  if (host->num_outputs > SHOAL_MAX_OUTPUTS || host->num_actions > SHOAL_MAX_FIELDS) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "an observation can have %d arrays at most, and an action %d",
                      SHOAL_MAX_OUTPUTS, SHOAL_MAX_FIELDS);
  }
  self->num_outputs = host->num_outputs;
  self->num_actions = host->num_actions;
  self->action = host->action;
  for (size_t i = 0; i < host->num_outputs; i++) self->outputs[i] = host->outputs[i];
  for (size_t i = 0; i < host->num_actions; i++) self->actions[i] = host->actions[i];
  return SHOAL_OK;
}

//-------------------------------------- back to the layout ---------------------------------------

static void publish_choices(const shoal_array_spec* specs, shoal_field fields[SHOAL_MAX_FIELDS]) {
  for (size_t i = 0; i < SHOAL_MAX_FIELDS && fields[i].name; i++) {
    fields[i].choices = specs[i].choices;
  }
}

// Gives the layout what validation has derived: every field's choices, and a packed action.
static void publish(const shoal_descriptor* self, shoal_layout* layout) {
  publish_choices(self->columns, layout->state);
  publish_choices(self->outputs, layout->outputs);
  publish_choices(self->actions, layout->actions);
  const shoal_array_spec* action = &self->action;
  if (self->num_actions) {
    layout->action = (shoal_field){
        action->name, action->dtype, {action->shape[0]}, .each_choices = action->each_choices};
  }
  layout->action.choices = action->choices;
}

static bool has_more_axes(const shoal_field fields[SHOAL_MAX_FIELDS]) {
  for (size_t i = 0; i < SHOAL_MAX_FIELDS && fields[i].name; i++) {
    if (fields[i].more_axes_) return true;
  }
  return false;
}

bool shoal_layout_is_public(const shoal_layout* layout) {
  return !layout->more_outputs_ && !layout->action.more_axes_ && !layout->frame.more_axes_ &&
         !has_more_axes(layout->state) && !has_more_axes(layout->outputs) &&
         !has_more_axes(layout->actions);
}

//----------------------------------------- saved options -----------------------------------------

static shoal_saved_option save_option(const shoal_option_spec* spec, const shoal_option* option) {
  if (spec->is_text) {
    uint64_t hash = option->text ? shoal_fnv1a(option->text, strlen(option->text)) : 0;
    return (shoal_saved_option){spec->name, "", (uint32_t)hash, (uint32_t)(hash >> 32)};
  }
  for (size_t i = 0; spec->words && spec->words[i]; i++) {
    if (option->number == (double)i) return (shoal_saved_option){spec->name, spec->words[i]};
  }
  return (shoal_saved_option){spec->name, "", option->number, option->second};
}

void shoal_descriptor_save_options(shoal_descriptor* descriptor, const shoal_env* env,
                                   const shoal_option* options, bool is_built_in) {
  // A user's env may not declare what its state depends on, and its refusals must still be named.
  bool converts = env->history_ && env->history_->convert;
  bool may_depend = !is_built_in || converts;
  for (size_t i = 0; i < SHOAL_MAX_FIELDS && env->options[i].name; i++) {
    may_depend |= env->options[i].must_match;
  }

  // Texts and private options may hold paths and addresses, which differ between equal envs. A
  // param is of use only to a conversion, and only if every env has the same value.
  for (size_t i = 0; may_depend && i < SHOAL_MAX_FIELDS && env->options[i].name; i++) {
    const shoal_option_spec* spec = &env->options[i];
    bool is_unused_param = spec->is_param && (!converts || options[i].number != options[i].second);
    if (spec->must_match || !(is_unused_param || spec->is_text || spec->name[0] == '_')) {
      descriptor->saved_options[i] = save_option(spec, &options[i]);
    }
  }
}

//------------------------------------- opening and closing ---------------------------------------

shoal_status shoal_descriptor_open(shoal_descriptor* descriptor, const shoal_env* env,
                                   shoal_layout* layout, shoal_error* error) {
  descriptor->version = layout->version;
  descriptor->model_hash = layout->model_hash;
  descriptor->group_size = layout->group_size_;
  bool only_resets_groups = env->reset_group_ && !env->step_group_ && !env->is_portable;
  descriptor->reset_group_size = only_resets_groups ? SHOAL_MAX_GROUP_SIZE_ : layout->group_size_;
  descriptor->num_players = (size_t)layout->num_players;
  descriptor->step_nanos = layout->step_nanos_ != 0 ? layout->step_nanos_ : env->step_nanos;
  if (read_columns(descriptor, env, layout, error) || read_lists(descriptor, layout, error) ||
      read_fields(layout->actions, descriptor->actions, &descriptor->num_actions, error) ||
      read_field(&layout->action, &descriptor->action, error) ||
      read_field(&layout->frame, &descriptor->frame, error) ||
      (env->host_ && read_host(descriptor, env->host_, error))) {
    return SHOAL_BAD_VALUE;
  }
  shoal_status status = shoal_validate_descriptor(env, descriptor, error);
  if (!status) publish(descriptor, layout);
  return status;
}

void shoal_descriptor_close(shoal_descriptor* descriptor) {
  free(descriptor->packed_choices);
  descriptor->packed_choices = NULL;
}
