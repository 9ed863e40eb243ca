#include "render/still.h"

static void start_anew(render_still* self, const render_view* view) {
  memset(self->is_still, false, self->num_shapes);
  memset(self->is_still, true, view->num_shapes);
  memcpy(self->shapes, view->shapes, view->num_shapes * sizeof *view->shapes);
  self->num_shapes = view->num_shapes;
  self->setting = view->setting;
  self->has_picture = false;
}

bool shoal_render_find_still(render_still* self, const render_view* view) {
  if (!are_same(&self->setting, &view->setting, sizeof view->setting)) {
    start_anew(self, view);
    return false;
  }
  for (size_t i = 0; i < self->num_shapes; i++) {
    if (!self->is_still[i]) continue;
    self->is_still[i] =
        i < view->num_shapes && are_same(&self->shapes[i], &view->shapes[i], sizeof(view_shape));
    self->has_picture &= self->is_still[i];
  }
  return view->setting.floor == VIEW_NO_FLOOR || self->is_still[view->setting.floor];
}
