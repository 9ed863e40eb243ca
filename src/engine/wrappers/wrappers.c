#include "engine/wrappers/wrappers.h"

#include <stdlib.h>
#include <string.h>

#include "engine/model/options.h"
#include "engine/wrappers/planner.h"

enum { SLOT_BYTES = 32768 };  // in a workspace, so that the stages' arrays stay in the L1 cache

static const shoal_wrapper* find_wrapper(const char* name) {
  static const shoal_wrapper* const lists[] = {shoal_action_wrappers, shoal_reward_wrappers,
                                               shoal_observation_wrappers, shoal_pixel_wrappers};
  for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++) {
    for (const shoal_wrapper* wrapper = lists[i]; wrapper->name; wrapper++) {
      if (strcmp(wrapper->name, name) == 0) return wrapper;
    }
  }
  return NULL;
}

static void resolve_arguments(shoal_planner* self, const shoal_wrapper* wrapper) {
  shoal_options_preset(wrapper->options, self->options);
  for (const shoal_option_spec* spec = wrapper->options; spec->name; spec++) {
    const shoal_option* given = shoal_planner_find(self, spec->name);
    shoal_error cause;
    shoal_status status = shoal_options_apply("argument", wrapper->options, given, given != NULL,
                                              self->options, &cause);
    if (status) shoal_planner_fail(self, status, "%s", cause.message);
  }
}

// Adds the wrapper at the start of a stack, and returns the number of options that it takes.
static size_t add_wrapper(shoal_planner* self, const shoal_option* stack, size_t length) {
  self->name = stack->text ? stack->text : stack->name;
  self->given = stack + 1;
  self->num_given = 0;
  while (1 + self->num_given < length &&
         strcmp(self->given[self->num_given].name, SHOAL_WRAPPER_OPTION) != 0) {
    self->num_given++;
  }

  const shoal_wrapper* wrapper = find_wrapper(self->name);
  if (wrapper) {
    resolve_arguments(self, wrapper);
    if (!self->status) wrapper->add(self);
  } else {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "there is no such wrapper");
  }
  return 1 + self->num_given;
}

// Gives each of the env's outputs a slot, and starts with its observation as the leaves.
static void start(shoal_planner* self) {
  const shoal_descriptor* descriptor = self->env.descriptor;
  self->plan.substeps = 1;
  for (size_t i = 0; i < descriptor->num_outputs; i++) {
    const shoal_array_spec* output = &descriptor->outputs[i];
    size_t slot = shoal_planner_add_slot(self, output->dtype, shoal_array_elements(output));
    if (!output->is_info) self->leaves[self->num_leaves++] = (shoal_leaf){*output, slot};
  }
}

static void add_output(shoal_planner* self, shoal_leaf leaf) {
  shoal_plan* plan = &self->plan;
  if (plan->num_outputs == SHOAL_MAX_OUTPUTS) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "there would be over %d outputs", SHOAL_MAX_OUTPUTS);
    return;
  }
  self->env.table->outputs[plan->num_outputs] = leaf.spec;
  plan->output_slots[plan->num_outputs++] = leaf.slot;
  self->env.table->num_outputs = plan->num_outputs;
}

// Makes the leaves and the env's infos the outputs.
static void finish(shoal_planner* self) {
  const shoal_descriptor* descriptor = self->env.descriptor;
  shoal_plan* plan = &self->plan;
  plan->num_obs = self->num_leaves;
  for (size_t i = 0; i < self->num_leaves; i++) add_output(self, self->leaves[i]);
  for (size_t i = 0; i < descriptor->num_outputs; i++) {
    if (descriptor->outputs[i].is_info) add_output(self, (shoal_leaf){descriptor->outputs[i], i});
  }
  shoal_planner_time_drawing(self);
  plan->slot_rows = 1;
  while (2 * plan->slot_rows * plan->slot_room <= SLOT_BYTES) plan->slot_rows *= 2;
}

shoal_status shoal_plan_wrappers(const shoal_option* stack, size_t length, shoal_wrapped_env env,
                                 shoal_plan** plan, shoal_error* error) {
  shoal_planner* self = calloc(1, sizeof *self);
  if (!self) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the wrappers");
  *plan = &self->plan;
  self->env = env;
  self->error = error;
  self->name = "wrappers";

  start(self);
  for (size_t done = 0; !self->status && done < length;) {
    done += add_wrapper(self, stack + done, length - done);
  }
  if (!self->status) finish(self);
  return self->status;
}
