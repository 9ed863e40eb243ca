// Observing an env's frames. The option `from_pixels` is the innermost wrapper of its stack.
//
// A frame is drawn once, by the thread that has changed its env, and waits in a state column. So an
// observation is only a copy, however often it is read. Snapshots leave that column out, and a
// restore draws it again.

#include <math.h>

#include "engine/wrappers/planner.h"

static void add_drawing(shoal_planner* self, shoal_array_spec spec, bool is_depth) {
  shoal_plan* plan = &self->plan;
  shoal_array_spec column = spec;
  column.is_drawn = true;
  shoal_stage stage = {SHOAL_DRAW, .flag = is_depth};
  stage.column = shoal_planner_add_column(self, is_depth ? "depth" : "frame", column);
  stage.to = shoal_planner_add_slot(self, spec.dtype, shoal_array_elements(&spec));
  shoal_planner_add_stage(self, &plan->observations, stage);
  plan->end_of_updates = plan->num_drawn = plan->observations.count;
  self->leaves[self->num_leaves++] = (shoal_leaf){spec, stage.to};
}

static void add_pixels(shoal_planner* self) {
  const shoal_array_spec* frame = &self->env.descriptor->frame;
  bool has_depth = self->options[0].number != 0;
  if (!self->env.functions->render || !frame->name) {
    shoal_planner_fail(
        self, SHOAL_BAD_VALUE,
        "this env draws no frames in C, which takes .render and .layout.frame; if it "
        "has render(), use Gymnasium's AddRenderObservation on one env");
  }
  if (has_depth && !self->env.functions->render_depth_) {
    shoal_planner_fail(self, SHOAL_BAD_VALUE, "this env draws no depths");
  }
  if (self->plan.observations.count) shoal_planner_fail(self, SHOAL_BAD_VALUE, "it must be first");
  if (self->status) return;

  shoal_array_spec colors = {has_depth ? "rgb" : "obs", SHOAL_UINT8};
  for (int axis = 0; axis < shoal_array_rank(frame); axis++)
    colors.shape[axis] = frame->shape[axis];
  self->num_leaves = 0;
  add_drawing(self, colors, false);
  shoal_array_spec depths = {
      "depth", SHOAL_FLOAT32, {frame->shape[0], frame->shape[1]}, .range = {0, INFINITY}};
  if (has_depth) add_drawing(self, depths, true);
}

// Under RepeatAction, a substep's frame is of use only to a stage with state that sees it.
void shoal_planner_time_drawing(shoal_planner* self) {
  shoal_plan* plan = &self->plan;
  shoal_stage* stages = plan->observations.list;
  size_t period = plan->substeps;
  for (size_t i = plan->end_of_updates; i-- > plan->num_drawn;) {
    if (stages[i].kind == SHOAL_STACK || stages[i].kind == SHOAL_NORMALIZE)
      period = stages[i].period;
  }
  for (size_t i = 0; i < plan->num_drawn; i++) stages[i].period = period;
}

// EnvPool's layout, which has the channels of all the frames in a stack on the first axis.
static void add_channels_first(shoal_planner* self) {
  shoal_leaf* leaf = self->leaves;
  int rank = shoal_array_rank(&leaf->spec);
  if (self->num_leaves != 1 || leaf->spec.dtype != SHOAL_UINT8 || rank < 3 ||
      leaf->spec.shape[rank - 1] != 3) {
    shoal_planner_fail(self, SHOAL_BAD_TYPE,
                       "the observation must be frames of three bytes a pixel");
    return;
  }
  int32_t height = leaf->spec.shape[rank - 3];
  int32_t width = leaf->spec.shape[rank - 2];
  size_t elements = shoal_array_elements(&leaf->spec);
  shoal_stage stage = {SHOAL_TRANSPOSE, .from = leaf->slot, .count = (size_t)height * width};
  stage.to = shoal_planner_add_slot(self, SHOAL_UINT8, elements);
  shoal_planner_add_stage(self, &self->plan.observations, stage);
  *leaf = (shoal_leaf){{"obs", SHOAL_UINT8, {(int32_t)(elements / stage.count), height, width}},
                       stage.to};
}

const shoal_wrapper shoal_pixel_wrappers[] = {
    {"from_pixels", add_pixels, {{"depth", 0, 0, 1, true}}},
    {"ChannelsFirst", add_channels_first},
    {NULL},
};
