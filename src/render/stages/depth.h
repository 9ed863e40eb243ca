// The picture of depths, which has one ray a pixel and needs no shading.

#ifndef SHOAL_RENDER_STAGES_DEPTH_H_
#define SHOAL_RENDER_STAGES_DEPTH_H_

#include "render/stages/output.h"
#include "render/stages/regions.h"
#include "render/stages/samples.h"

INLINE void approach_each(render_kind kind, render_context* self, uint32_t index, tile_list tiles) {
  const view_setting* setting = &self->view.setting;
  for (size_t i = 0; i < tiles.count; i++) {
    lanes* nearest = (lanes*)&self->picture[tiles.tiles[i]];
    vec ray = rays_of(self, tiles.tiles[i]);
    meeting met = meet_from_eye(kind, &self->view.shapes[index], ray);
    mask is_seen = (int)index == setting->floor ? is_floor_seen(setting, ray, met)
                                                : met.is_met & (met.distance > setting->near);
    *nearest = choose(is_seen & (met.distance < *nearest), met.distance, *nearest);
  }
}

// Draws one strip. The picture holds its depths meanwhile.
STAGE void draw_strip_depth(render_context* self, float* depth) {
  tile_list all = list_tiles(self, &self->scissor, self->shadow_tiles);
  for (size_t i = 0; i < all.count; i++) {
    self->picture[all.tiles[i]] = (words)splat(self->view.setting.far);
  }
  for (uint32_t index = 0; index < self->view.num_shapes; index++) {
    const view_shape* shape = &self->view.shapes[index];
    if (shape->alpha != 1) continue;
    region outline;
    outline_shape(self, shape, &self->scissor, &outline);
    BY_KIND(shape->kind, approach_each, self, index, list_tiles(self, &outline, self->tiles));
  }
  for (size_t i = 0; i < all.count; i++) {
    for (int lane = 0; lane < WIDTH; lane++) {
      ptrdiff_t pixel = pixel_of(self, all.tiles[i], lane);
      if (pixel >= 0) depth[pixel] = ((lanes)self->picture[all.tiles[i]])[lane];
    }
  }
}

#endif  // SHOAL_RENDER_STAGES_DEPTH_H_
