#include "engine/pool/validator.h"

#include <string.h>

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)data, (void)row, (void)options;
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  memcpy((char*)data->state[0] + first * io->action_bytes, io->action, count * io->action_bytes);
  for (size_t i = 0; i < count; i++) io->reward[i] = io->was_float32_;
  memset(io->terminated, 0, count);
}

void shoal_make_validator(const shoal_batch* batch, shoal_env* validator) {
  const shoal_layout* layout = &batch->spec.layout;
  shoal_field echo = {"obs", batch->cast_action.dtype, .member_bytes_ = batch->action_bytes};
  memcpy(echo.shape, layout->action.shape, sizeof echo.shape);
  echo.more_axes_ = layout->action.more_axes_;
  *validator = (shoal_env){.layout.state = {echo},
                           .layout.outputs = {echo},
                           .reset = reset,
                           .step = step,
                           .check_reset = batch->env->check_reset,
                           .step_nanos = 1,
                           .takes_doubles_ = batch->env->takes_doubles_};
  memcpy(validator->reset_options, batch->env->reset_options, sizeof validator->reset_options);
  memcpy(validator->layout.actions, layout->actions, sizeof layout->actions);
  if (!layout->actions[0].name) validator->layout.action = layout->action;
}
