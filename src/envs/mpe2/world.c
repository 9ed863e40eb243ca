// Building a model: its entities, and the parts of its state.

#include "envs/mpe2/world.h"

static mpe2_group add_bodies(mpe2_model* model, int count, mpe2_body body) {
  if (body.size == 0) body.size = 0.05;
  if (body.accel == 0) body.accel = 5;
  if (body.mass == 0) body.mass = 1;
  mpe2_group added = {model->landmarks.end, model->landmarks.end + count};
  for (int i = added.first; i < added.end; i++) model->bodies[i] = body;
  model->landmarks.end = added.end;
  return added;
}

mpe2_group mpe2_add_agents(mpe2_model* model, const char* role, int count, mpe2_body body) {
  mpe2_group added = add_bodies(model, count, body);
  for (int i = 0; i < count; i++) mpe2_name_agent(model, added.first + i, role, i);
  model->agents.end = model->landmarks.first = added.end;
  return added;
}

void mpe2_name_agent(mpe2_model* model, int agent, const char* role, int number) {
  (void)snprintf(model->names[agent], sizeof model->names[agent], "%s_%d", role, number);
}

mpe2_group mpe2_add_landmarks(mpe2_model* model, int count, mpe2_body body) {
  body.is_fixed = true;
  return add_bodies(model, count, body);
}

void mpe2_add_part(mpe2_model* model, int part, shoal_field field) {
  size_t count = 1;
  for (const int32_t* axis = field.shape; *axis; axis++) count *= (size_t)*axis;
  size_t element_bytes = field.dtype == SHOAL_BOOL ? 1 : field.dtype == SHOAL_INT32 ? 4 : 8;
  field.member_offset_ = model->offsets[part] = model->state_bytes;
  field.member_bytes_ = count * element_bytes;

  model->parts[model->num_parts] = (shoal_part){field.name, field.dtype, model->state_bytes, count};
  model->fields[model->num_parts++] = field;
  model->state_bytes += (field.member_bytes_ + 7) / 8 * 8;  // so that every part is aligned
}
