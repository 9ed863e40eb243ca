#include "engine/model/declaration.h"

#include <stdlib.h>
#include <string.h>

#include "engine/model/array_params.h"
#include "engine/model/array_spec.h"
#include "engine/model/options.h"
#include "envs/migration.h"

enum { MOST_PACKED = 1 << 24 };  // elements or choices; float32 holds no larger index

static shoal_status refuse(const shoal_array_spec* field, const char* reason, shoal_error* error) {
  return shoal_fail(error, SHOAL_BAD_VALUE, "the env's field '%s' %s", field->name, reason);
}

//------------------------------------------- options ---------------------------------------------

// Checks that no option is declared twice, and that each accepts its own default.
static shoal_status check_options(const char* kind, const shoal_option_spec* declared,
                                  shoal_error* error) {
  shoal_option presets[SHOAL_MAX_FIELDS];
  shoal_options_preset(declared, presets);
  for (size_t i = 0; i < SHOAL_MAX_FIELDS && declared[i].name; i++) {
    const shoal_option_spec* spec = &declared[i];
    for (size_t other = 0; other < i; other++) {
      if (strcmp(declared[other].name, spec->name) != 0) continue;
      return shoal_fail(error, SHOAL_BAD_VALUE, "the env declares the option %s twice", spec->name);
    }
    if (spec->must_match && spec->is_param) {
      return shoal_fail(error, SHOAL_BAD_VALUE,
                        "the env's option %s is a param, so it cannot be must_match", spec->name);
    }
    if (spec->is_text || spec->words) continue;
    shoal_option preset = presets[i];
    if (shoal_options_apply(kind, declared, &preset, 1, presets, error)) return SHOAL_BAD_VALUE;
  }
  return SHOAL_OK;
}

shoal_status shoal_check_env(const shoal_env* env, shoal_error* error) {
  if (!env->reset || !env->step) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "an env needs reset and step functions");
  }
  if (env->max_episode_steps < 0) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "the env's max_episode_steps must not be negative");
  }
  if (env->is_portable && (env->open_scratch || env->can_fail)) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "a portable env can neither have scratch nor fail");
  }
  shoal_status status = check_options("the preset of option", env->options, error);
  return status ? status : check_options("the preset of reset option", env->reset_options, error);
}

//-------------------------------------------- fields ---------------------------------------------

// Checks a field's dtype and shape, and that its parts lie inside it. The sizes are added up as
// doubles, which cannot overflow.
static shoal_status check_size(const shoal_array_spec* field, bool may_be_empty,
                               shoal_error* error) {
  double bytes = (double)shoal_dtype_size(field->dtype);
  for (int axis = 0; axis < shoal_array_rank(field); axis++) {
    bytes *= field->shape[axis] > 0 ? field->shape[axis] : 0;
  }
  for (const shoal_part* part = field->parts; part && part->name; part++) {
    double size = (double)shoal_dtype_size(part->dtype);
    double stride = part->stride ? (double)part->stride : size;
    double end = (double)part->offset + ((double)part->count - 1) * stride + size;
    if (size > 0 && part->count > 0 && end <= bytes) continue;
    return shoal_fail(error, SHOAL_BAD_VALUE, "the part '%s' does not lie within the field '%s'",
                      part->name, field->name);
  }
  bool is_empty = field->shape[0] == SHOAL_EMPTY_AXIS_ &&
                  (may_be_empty || ((field->is_info || field->keeps_order) && !field->shape[1]));
  if ((bytes > 0 || is_empty) && bytes <= INT32_MAX && field->choices >= 0) return SHOAL_OK;
  return refuse(field, "needs a dtype and positive sizes, under 2 GiB in all", error);
}

// Checks the frame, for which every caller of `render` allocates one byte per element.
static shoal_status check_frame(const shoal_array_spec* frame, shoal_error* error) {
  if (frame->dtype != SHOAL_UINT8) return refuse(frame, "is a frame, and so must be uint8", error);
  return check_size(frame, false, error);
}

// Checks a field's bounds and choices, and sets `choices` to the most that any element has.
static shoal_status validate_space(shoal_array_spec* field, shoal_error* error) {
  if (field->is_binary) field->choices = 2;
  bool has_lists = field->each_choices || (field->low && field->high);
  for (size_t i = 0; has_lists && i < shoal_array_elements(field); i++) {
    if (field->each_choices && field->each_choices[i] < 1) {
      return refuse(field, "needs a positive number in each_choices for every element", error);
    }
    if (field->each_choices && field->each_choices[i] > field->choices) {
      field->choices = field->each_choices[i];
    }
    if (field->low && field->high && !(field->low[i] <= field->high[i])) {
      return refuse(field, "has a low bound above its high one", error);
    }
  }
  if (!(field->range[0] <= field->range[1])) {
    return refuse(field, "has a range that does not run from low to high", error);
  }
  if (field->choices && shoal_dtype_is_float(field->dtype))
    return refuse(field, "has choices, and so needs an integer dtype", error);
  if (field->is_binary && !field->shape[0])
    return refuse(field, "is binary, and so needs a shape", error);
  if (field->is_text && (field->dtype != SHOAL_UINT8 || shoal_array_rank(field) != 1)) {
    return refuse(field, "is text, and so must be uint8 with one axis", error);
  }
  return SHOAL_OK;
}

static shoal_status validate_fields(shoal_array_spec* fields, size_t count, shoal_error* error) {
  for (shoal_array_spec* field = fields; field < fields + count; field++) {
    if (check_size(field, false, error) || validate_space(field, error)) return SHOAL_BAD_VALUE;
    for (const shoal_array_spec* other = fields; other < field; other++) {
      if (other->is_info == field->is_info && strcmp(other->name, field->name) == 0) {
        return refuse(field, "is declared twice", error);
      }
    }
  }
  return SHOAL_OK;
}

// Checks that each optional field of a column can hold its default.
static shoal_status check_defaults(const shoal_array_spec* column, shoal_error* error) {
  for (const shoal_optional_field* each = column->optional; each && each->column; each++) {
    if (strcmp(each->column, column->name) != 0) continue;
    shoal_dtype dtype = column->dtype;
    for (const shoal_part* part = column->parts; each->part && part && part->name; part++) {
      if (strcmp(part->name, each->part) == 0) dtype = part->dtype;
    }
    if (shoal_dtype_holds(dtype, each->value)) continue;
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "the env's optional field '%s' is %s, and cannot hold its default %g",
                      each->part ? each->part : each->column, shoal_dtype_name(dtype), each->value);
  }
  return SHOAL_OK;
}

bool shoal_is_engine_info(const char* key) {
  static const char* const keys[] = {"elapsed_step", "env_id",    "error",
                                     "final_info",   "final_obs", NULL};
  const char* const* taken = keys;
  while (*taken && strcmp(*taken, key) != 0) taken++;
  return *taken;
}

// Checks that a field is a member of the first state column, as the env lacks `function`.
static shoal_status check_member(const shoal_descriptor* descriptor, const shoal_array_spec* field,
                                 const char* function, shoal_error* error) {
  size_t room = descriptor->num_env_columns ? shoal_array_bytes(&descriptor->columns[0]) : 0;
  if (!field->member_bytes || field->member_offset + field->member_bytes > room) {
    return shoal_fail(
        error, SHOAL_BAD_VALUE,
        "the env's field '%s' needs a SHOAL_MEMBER of the state, as there is no %s function",
        field->name, function);
  }
  if (shoal_array_bytes(field) == field->member_bytes) return SHOAL_OK;
  return shoal_fail(
      error, SHOAL_BAD_VALUE,
      "the env's field '%s' takes %zu bytes as %s of its shape, but its member has %zu",
      field->name, shoal_array_bytes(field), shoal_dtype_name(field->dtype), field->member_bytes);
}

// Checks that an output's name is free, and that `observe` or a member of the state supplies it.
static shoal_status check_output(const shoal_env* env, const shoal_descriptor* descriptor,
                                 const shoal_array_spec* field, shoal_error* error) {
  if (field->is_info && shoal_is_engine_info(field->name)) {
    return refuse(field, "has the name of an info that Shoal gives", error);
  }
  return env->observe ? SHOAL_OK : check_member(descriptor, field, "observe", error);
}

// Checks that a field of named state can be read and, unless it is only read, written.
static shoal_status check_named(const shoal_env* env, const shoal_descriptor* descriptor,
                                const shoal_array_spec* field, shoal_error* error) {
  if (!env->get) return check_member(descriptor, field, "get", error);
  return env->set || field->is_info ? SHOAL_OK : check_member(descriptor, field, "set", error);
}

//------------------------------------------- actions ---------------------------------------------

static shoal_status validate_actions(shoal_array_spec* fields, size_t count, shoal_error* error) {
  if (validate_fields(fields, count, error)) return SHOAL_BAD_VALUE;
  for (const shoal_array_spec* field = fields; field < fields + count; field++) {
    if (field->choices ? field->dtype == SHOAL_INT32 : shoal_dtype_is_float(field->dtype)) continue;
    return refuse(field, "is an action, and so must be int32 with choices, float32 or float64",
                  error);
  }
  return SHOAL_OK;
}

// Makes the one action that the engine takes for a Tuple or a Dict: a row of float64 with every
// field's elements in turn.
static shoal_status pack_actions(shoal_descriptor* descriptor, shoal_error* error) {
  const shoal_array_spec* end = descriptor->actions + descriptor->num_actions;
  size_t total = 0;
  for (const shoal_array_spec* field = descriptor->actions; field < end; field++) {
    total += shoal_array_elements(field);
    if (total > MOST_PACKED || field->choices > MOST_PACKED) {
      return refuse(field, "takes the action past 2**24 elements or choices", error);
    }
  }
  int32_t* each = descriptor->packed_choices = malloc((total + 1) * sizeof *each);
  if (!each) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the env's action");
  descriptor->action =
      (shoal_array_spec){"action", SHOAL_FLOAT64, {(int32_t)total}, .each_choices = each};
  for (const shoal_array_spec* field = descriptor->actions; field < end; field++) {
    for (size_t i = 0; i < shoal_array_elements(field); i++) {
      *each++ = field->each_choices ? field->each_choices[i] : field->choices;
    }
  }
  return SHOAL_OK;
}

static shoal_status validate_action(const shoal_env* env, shoal_descriptor* descriptor,
                                    shoal_error* error) {
  size_t count = descriptor->num_actions;
  if (env->host_)
    return validate_fields(count ? descriptor->actions : &descriptor->action, count ? count : 1,
                           error);
  if (!descriptor->action.name == !count) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "the env needs either a named action or actions");
  }
  shoal_status status =
      validate_actions(count ? descriptor->actions : &descriptor->action, count ? count : 1, error);
  if (!status && count) status = pack_actions(descriptor, error);
  if (status || !env->action_dtype_ || env->action_dtype_ == descriptor->action.dtype)
    return status;
  return shoal_fail(error, SHOAL_BAD_VALUE, "the env's action is %s, but its step takes %s",
                    shoal_dtype_name(descriptor->action.dtype),
                    shoal_dtype_name(env->action_dtype_));
}

//------------------------------------------- players ---------------------------------------------

static const shoal_array_spec* find_info(const shoal_descriptor* descriptor, const char* name) {
  for (size_t i = 0; i < descriptor->num_outputs; i++) {
    const shoal_array_spec* output = &descriptor->outputs[i];
    if (output->is_info && strcmp(output->name, name) == 0) return output;
  }
  return NULL;
}

// Returns whether a mask has a flag for each choice of each element of a discrete action.
static bool fits_action(const shoal_array_spec* mask, const shoal_descriptor* descriptor) {
  const shoal_array_spec* action = &descriptor->action;
  int rank = shoal_array_rank(action);
  return mask->dtype == SHOAL_BOOL && !descriptor->num_actions &&
         shoal_array_rank(mask) == rank + 1 && mask->shape[rank] == action->choices &&
         memcmp(mask->shape, action->shape, (size_t)rank * sizeof *mask->shape) == 0;
}

// Checks the number of players and the infos that have a meaning with them, and sets `takes_turns`.
static shoal_status validate_players(shoal_descriptor* descriptor, shoal_error* error) {
  if (!descriptor->num_players) return SHOAL_OK;
  if (descriptor->num_players > SHOAL_MAX_PLAYERS) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "an env can have from 1 to %d players, not %d",
                      SHOAL_MAX_PLAYERS, (int32_t)descriptor->num_players);
  }
  const shoal_array_spec* current = find_info(descriptor, "current_player");
  if (current && (current->dtype != SHOAL_INT32 || current->shape[0])) {
    return refuse(current, "must be one int32", error);
  }
  descriptor->takes_turns = current != NULL;
  const shoal_array_spec* mask = find_info(descriptor, "legal_action_mask");
  if (!mask || fits_action(mask, descriptor)) return SHOAL_OK;
  return refuse(
      mask, "must be bool, with a discrete action's shape and then an axis of its choices", error);
}

//------------------------------------------ descriptor -------------------------------------------

static shoal_status check_groups(const shoal_env* env, size_t size, shoal_error* error) {
  if (!size) return SHOAL_OK;
  if (size > SHOAL_MAX_GROUP_SIZE_ || (size & (size - 1))) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "the env's group size must be a power of two up to %d, not %zu",
                      SHOAL_MAX_GROUP_SIZE_, size);
  }
  if (!env->step_group_ || !env->reset_group_) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "an env with a group size needs step_group_ and reset_group_ functions");
  }
  if (!env->is_portable) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "a portable env cannot have a group size");
}

static shoal_status check_array_param(const shoal_env* env, shoal_array_spec* field,
                                      shoal_error* error) {
  if (check_size(field, true, error) || validate_space(field, error)) return SHOAL_BAD_VALUE;
  if (env->is_portable)
    return refuse(field, "is an array param, which a portable env cannot have", error);
  if (field->dtype != SHOAL_FLOAT64 || !field->shape[0]) {
    return refuse(field, "is an array param, and so must be float64 with a shape", error);
  }
  for (size_t i = 0; i < SHOAL_MAX_FIELDS && env->options[i].name; i++) {
    if (strcmp(env->options[i].name, field->name) == 0) {
      return refuse(field, "has the name of an option", error);
    }
  }
  if (shoal_is_array_param(env, field->name)) return SHOAL_OK;
  return refuse(field, "is an array param, and so must be in the layout before `open` too", error);
}

shoal_status shoal_validate_descriptor(const shoal_env* env, shoal_descriptor* descriptor,
                                       shoal_error* error) {
  if (!descriptor->outputs[0].name || descriptor->outputs[0].is_info) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "the env's outputs must start with an observation");
  }
  if (env->is_portable && (descriptor->num_outputs > SHOAL_MAX_FIELDS ||
                           descriptor->num_columns > SHOAL_MAX_RESIDENT_COLUMNS)) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "a portable env can have at most %d outputs and %d state columns",
                      SHOAL_MAX_FIELDS, SHOAL_MAX_RESIDENT_COLUMNS - SHOAL_OWN_COLUMNS);
  }
  size_t num_columns = descriptor->num_env_columns;
  size_t num_outputs = descriptor->num_outputs;
  shoal_status status = check_groups(env, descriptor->group_size, error);
  if (!status) status = validate_action(env, descriptor, error);
  if (!status) status = validate_fields(descriptor->columns, num_columns, error);
  if (!status) status = validate_fields(descriptor->outputs, num_outputs, error);
  if (!status) status = validate_fields(descriptor->fields, descriptor->num_fields, error);
  if (!status) status = validate_players(descriptor, error);
  if (!status && descriptor->frame.name) status = check_frame(&descriptor->frame, error);
  for (size_t i = 0; !status && i < descriptor->num_array_params; i++) {
    status = check_array_param(env, &descriptor->array_params[i], error);
  }
  for (size_t i = 0; !status && i < num_outputs; i++) {
    status = check_output(env, descriptor, &descriptor->outputs[i], error);
  }
  for (size_t i = 0; !status && i < descriptor->num_fields; i++) {
    status = check_named(env, descriptor, &descriptor->fields[i], error);
  }
  for (const shoal_array_spec* field = descriptor->columns;
       field < descriptor->columns + num_columns; field++) {
    if (!status) status = check_defaults(field, error);
    if (!status && field->name[0] == '_') {
      status = refuse(field, "starts with an underscore, as only Shoal's own columns may", error);
    }
  }
  return status;
}
