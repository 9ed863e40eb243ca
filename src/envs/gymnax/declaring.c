#include "base/dtype.h"
#include "envs/gymnax/gymnax.h"
#include "envs/members.h"

shoal_gymnax_model* shoal_gymnax_open(shoal_layout* layout, void** made, shoal_error* error) {
  shoal_gymnax_model* model = calloc(1, sizeof *model);
  if (!model) {
    shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for an env");
    return NULL;
  }
  for (size_t i = 0; layout->fields[i].name; i++) model->fields[i] = layout->fields[i];
  model->state_bytes = (size_t)layout->state[0].shape[0];
  layout->fields = model->fields;
  *made = model;
  return model;
}

void shoal_gymnax_shape_array(shoal_gymnax_model* model, shoal_layout* layout, size_t field,
                              int32_t rows, int32_t columns) {
  shoal_field* column = &layout->state[ARRAY];
  column->shape[0] = model->fields[field].shape[0] = rows;
  column->shape[1] = model->fields[field].shape[1] = columns;
  model->array_bytes = shoal_dtype_size(column->dtype) * rows * (columns ? columns : 1);
}

// A field that is no member of the struct is the array in a column of its own.
void shoal_gymnax_get(const shoal_data* data, size_t row, size_t field, void* value) {
  const shoal_gymnax_model* model = data->model;
  if (model->fields[field].member_bytes_) {
    shoal_get_member((char*)data->state[0] + row * model->state_bytes, &model->fields[field],
                     value);
  } else {
    memcpy(value, (char*)data->state[ARRAY] + row * model->array_bytes, model->array_bytes);
  }
}

void shoal_gymnax_set(const shoal_data* data, size_t row, const void* const* values) {
  const shoal_gymnax_model* model = data->model;
  shoal_set_members((char*)data->state[0] + row * model->state_bytes, model->fields, values);
  for (size_t field = 0; model->fields[field].name; field++) {
    if (!values[field] || model->fields[field].member_bytes_) continue;
    memcpy((char*)data->state[ARRAY] + row * model->array_bytes, values[field], model->array_bytes);
  }
}

shoal_status shoal_gymnax_check_pair(const shoal_option* option, const char* meaning,
                                     shoal_error* error) {
  if (option->is_pair || isnan(option->number)) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "option %s must be %s, not the one number %.10g",
                    option->name, meaning, option->number);
}
