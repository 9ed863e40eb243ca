// Named state: the values that users may get and set, in a pool or in a pure env's state.
//
// A batch lists as its fields those that the env declares, its wrappers' statistics, and in a pool
// its params. A field need not be a state column. The env's `get` and `set` convert between the
// two, so a field can keep the reference's name and form when the columns change.
//
// Setting is in two stages, so that a pool can check every env before it changes any.

#ifndef SHOAL_ENGINE_STEP_FIELDS_H_
#define SHOAL_ENGINE_STEP_FIELDS_H_

#include "engine/step/batch.h"

enum { SHOAL_MAX_NAMED_FIELDS = 128 };

static inline bool shoal_field_is_param(const shoal_named_field* field) {
  return field->home >= SHOAL_IN_PARAM;
}

// Lists the fields of a batch whose descriptor is complete.
shoal_status shoal_fields_open(shoal_batch* batch, shoal_error* error);

// Returns the field with this name, or NULL with an error that suggests others.
const shoal_named_field* shoal_field_find(const shoal_batch* batch, const char* name,
                                          shoal_error* error);

// Writes one env's value, in the field's dtype. A param that is None is NaN.
void shoal_field_get(const shoal_batch* batch, const shoal_workspace* workspace,
                     const shoal_named_field* field, size_t env, void* value);

// Returns a param's values, with a row per env, or NULL unless each env has its own.
void* shoal_param_column(const shoal_batch* batch, const shoal_named_field* param);

// An assignment: new values for distinct fields, of any dtype, with a row for each env of a call.
// Nothing may change them during the call.
typedef struct shoal_assignment {
  size_t count;
  const shoal_named_field* fields[SHOAL_MAX_NAMED_FIELDS];
  shoal_array values[SHOAL_MAX_NAMED_FIELDS];
} shoal_assignment;

// Adds a field to an assignment, whose last values the caller then fills. Returns NULL with an
// error if there is no such field, or it can only be read, or it is there already.
const shoal_named_field* shoal_assignment_add(shoal_assignment* assignment,
                                              const shoal_batch* batch, const char* name,
                                              shoal_error* error);

// A setter: an assignment, with room for one of its rows in the dtypes of the env's own fields.
typedef struct shoal_setter {
  const shoal_batch* batch;
  const shoal_assignment* assignment;
  void* own_values[SHOAL_MAX_FIELDS];  // as the env's `set` takes them
  bool has_own_values;
  double* new_params[SHOAL_MAX_NAMED_FIELDS];  // by item: room for a param while those are checked
  void* block;
} shoal_setter;

// Fills a zeroed setter, or returns false for lack of memory. Close it always.
bool shoal_setter_open(shoal_setter* self, const shoal_batch* batch,
                       const shoal_assignment* assignment);
void shoal_setter_close(shoal_setter* self);

// Checks that an env can take one row of the assignment.
shoal_status shoal_setter_check(const shoal_setter* self, const shoal_workspace* workspace,
                                size_t env, size_t row, shoal_error* error);

// Gives an env a row that has passed its check. Any param must have been spread over the envs.
void shoal_setter_apply(const shoal_setter* self, const shoal_workspace* workspace, size_t env,
                        size_t row);

#endif  // SHOAL_ENGINE_STEP_FIELDS_H_
