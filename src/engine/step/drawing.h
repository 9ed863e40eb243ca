// Drawing the frames that an env with `from_pixels` keeps. See engine/wrappers/of_pixels.c.

#ifndef SHOAL_ENGINE_STEP_DRAWING_H_
#define SHOAL_ENGINE_STEP_DRAWING_H_

#include "engine/step/moments.h"

// Draws one env into the column of a SHOAL_DRAW stage.
static inline void shoal_draw_stage(const shoal_batch* batch, const shoal_workspace* workspace,
                                    const shoal_stage* stage, size_t env) {
  void* own = shoal_wrapper_row(batch, workspace, stage->column, env);
  if (stage->flag) {
    batch->env->render_depth_(&workspace->data, env, own);
  } else {
    batch->env->render(&workspace->data, env, own);
  }
}

// Brings any frames up to date after a restore or a set. An env that was never reset has none.
static inline void shoal_redraw(const shoal_batch* batch, const shoal_workspace* workspace,
                                size_t env) {
  for (size_t i = 0; batch->plan && i < batch->plan->num_drawn; i++) {
    const shoal_stage* stage = &batch->plan->observations.list[i];
    if (workspace->phase[env] != SHOAL_UNSTARTED) {
      shoal_draw_stage(batch, workspace, stage, env);
    } else {
      size_t column = shoal_first_wrapper_column(&batch->descriptor) + stage->column;
      memset(shoal_wrapper_row(batch, workspace, stage->column, env), 0,
             batch->column_bytes[column]);
    }
  }
}

#endif  // SHOAL_ENGINE_STEP_DRAWING_H_
