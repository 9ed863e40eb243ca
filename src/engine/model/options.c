#include "engine/model/options.h"

#include <math.h>
#include <string.h>

#include "base/suggest.h"

static const char* name_at(const void* declared, size_t index) {
  return index < SHOAL_MAX_FIELDS ? ((const shoal_option_spec*)declared)[index].name : NULL;
}

static const char* word_at(const void* words, size_t index) {
  return ((const char* const*)words)[index];
}

static bool is_none(const shoal_option* option) {
  return !option->text && !option->list && !option->is_pair && isnan(option->number);
}

shoal_status shoal_option_check_number(const char* kind, const shoal_option_spec* spec,
                                       double value, shoal_error* error) {
  const char* number = spec->whole ? "a whole number" : "a finite number";
  if (isnan(value)) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "%s %s must be %s, not None or NaN", kind, spec->name,
                      number);
  }
  if (!isfinite(value) || (spec->whole && value != floor(value))) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "%s %s must be %s, not %g", kind, spec->name, number,
                      value);
  }
  if ((spec->low != 0 || spec->high != 0) && (value < spec->low || value > spec->high)) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "%s %s must be from %.10g to %.10g, not %.10g", kind,
                      spec->name, spec->low, spec->high, value);
  }
  return SHOAL_OK;
}

// Sets an option's number to the index of its text among the declared words.
static shoal_status read_word(const shoal_option_spec* spec, shoal_option* option,
                              shoal_error* error) {
  for (size_t i = 0; spec->words[i]; i++) {
    option->number = (double)i;
    if (strcmp(spec->words[i], option->text) == 0) return SHOAL_OK;
  }
  return shoal_fail_unknown(error, spec->name, option->text, word_at, spec->words);
}

// Checks a list, which is a pair or else a param's value for each env. For a param, `number` and
// `second` become the least and the greatest value.
static shoal_status validate_list(const char* kind, const shoal_option_spec* spec,
                                  shoal_option* option, shoal_error* error) {
  bool is_pair = spec->takes_pair && option->length == 2;
  if (!is_pair && !spec->is_param) {
    return shoal_fail(error, SHOAL_BAD_TYPE, "%s %s must be a number%s, not a list of %zu", kind,
                      spec->name, spec->takes_pair ? " or a pair" : "", option->length);
  }
  option->number = INFINITY;
  option->second = -INFINITY;
  for (size_t i = 0; i < option->length; i++) {
    shoal_status status = shoal_option_check_number(kind, spec, option->list[i], error);
    if (status) return status;
    option->number = fmin(option->number, option->list[i]);
    option->second = fmax(option->second, option->list[i]);
  }
  if (is_pair) *option = (shoal_option){spec->name, option->list[0], option->list[1], true};
  return SHOAL_OK;
}

static shoal_status validate_range(const char* kind, shoal_option* option, shoal_error* error) {
  if (option->list && option->length == 2) {
    *option = (shoal_option){option->name, option->list[0], option->list[1], true};
  }
  if (!option->is_pair) {
    return shoal_fail(error, SHOAL_BAD_TYPE, "%s %s must be a pair of numbers", kind, option->name);
  }
  if (option->number <= option->second) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "%s %s must run from low to high, not from %g to %g",
                    kind, option->name, option->number, option->second);
}

// Checks a given option, and puts it in the form that envs read.
static shoal_status validate(const char* kind, const shoal_option_spec* spec, shoal_option* option,
                             shoal_error* error) {
  option->name = spec->name;
  if (option->list && option->shape_) {
    return shoal_fail(error, SHOAL_BAD_TYPE, "%s %s cannot be an array with %d axes", kind,
                      spec->name, (int)option->shape_[0]);
  }
  if (spec->is_range) return validate_range(kind, option, error);
  if (option->list && !spec->is_text && !spec->words)
    return validate_list(kind, spec, option, error);
  if (!option->is_pair) option->second = option->number;
  if (spec->takes_none && is_none(option)) return SHOAL_OK;

  if (spec->is_text || spec->words) {
    if (option->text) return spec->words ? read_word(spec, option, error) : SHOAL_OK;
    return shoal_fail(error, SHOAL_BAD_TYPE, "%s %s must be a string", kind, spec->name);
  }
  if (option->text || (option->is_pair && !spec->takes_pair)) {
    return shoal_fail(error, SHOAL_BAD_TYPE, "%s %s must be a number, not a %s", kind, spec->name,
                      option->text ? "string" : "pair");
  }
  shoal_status status = shoal_option_check_number(kind, spec, option->number, error);
  return status ? status : shoal_option_check_number(kind, spec, option->second, error);
}

static double second_preset(const shoal_option_spec* spec) {
  return spec->is_range ? spec->second_preset : spec->preset;
}

void shoal_options_preset(const shoal_option_spec* declared,
                          shoal_option resolved[SHOAL_MAX_FIELDS]) {
  for (size_t i = 0; name_at(declared, i); i++) {
    const shoal_option_spec* spec = &declared[i];
    resolved[i] = (shoal_option){spec->name, spec->preset, second_preset(spec), spec->is_range};
  }
}

bool shoal_option_is_preset(const shoal_option_spec* spec, const shoal_option* option) {
  if (isnan(spec->preset)) return is_none(option);
  return !option->list && option->number == spec->preset && option->second == second_preset(spec);
}

shoal_status shoal_options_apply(const char* kind, const shoal_option_spec* declared,
                                 const shoal_option* given, size_t num_given,
                                 shoal_option resolved[SHOAL_MAX_FIELDS], shoal_error* error) {
  if (num_given && !given) return shoal_fail(error, SHOAL_BAD_VALUE, "the %ss are NULL", kind);
  for (size_t g = 0; g < num_given; g++) {
    const char* name = given[g].name ? given[g].name : "";
    size_t i = 0;
    while (name_at(declared, i) && strcmp(declared[i].name, name) != 0) i++;
    if (!name_at(declared, i)) return shoal_fail_unknown(error, kind, name, name_at, declared);

    resolved[i] = given[g];
    shoal_status status = validate(kind, &declared[i], &resolved[i], error);
    if (status) return status;
  }
  return SHOAL_OK;
}

shoal_status shoal_options_for_reset(const shoal_env* env, const shoal_option* given,
                                     size_t num_given, shoal_option resolved[SHOAL_MAX_FIELDS],
                                     shoal_error* error) {
  shoal_options_preset(env->reset_options, resolved);
  shoal_status status =
      shoal_options_apply("reset option", env->reset_options, given, num_given, resolved, error);
  return !status && env->check_reset ? env->check_reset(resolved, error) : status;
}
