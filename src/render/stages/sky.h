// The sky, which is not lit. Its picture is kept for as long as the camera does not turn.

#ifndef SHOAL_RENDER_STAGES_SKY_H_
#define SHOAL_RENDER_STAGES_SKY_H_

#include "render/stages/textures.h"

// Returns the direction in which a ray looks up the sky's cube, whose y is the world's z.
INLINE vec sky_direction(const view_camera* camera, vec ray) {
  vec world = into_axes(ray, camera->world_axes);
  return (vec){world.x, world.z, -world.y};
}

// Draws up to CHUNK consecutive tiles of the frame.
static void draw_sky_tiles(render_context* self, tile first, size_t count) {
  const view_camera* camera = &self->view.setting.camera;

  // each pixel's neighbours are the others of its quad
  lanes to_x = to_lanes(1 - LANE_NUMBERS % 2 * 2) * self->pixel_size;
  lanes to_y = to_lanes(1 - LANE_NUMBERS / TILE_WIDTH * 2) * self->pixel_size;
  lookup lookups[CHUNK];
  for (size_t i = 0; i < count; i++) {
    vec ray = rays_of(self, first + (tile)i);
    vec directions[3] = {ray, {ray.x + to_x, ray.y, ray.z}, {ray.x, ray.y + to_y, ray.z}};
    EACH(k, 3) directions[k] = sky_direction(camera, directions[k]);
    lookups[i] = place_in_cube(camera->sky, directions);
  }
  sample_cube(camera->sky, lookups, count, self->sky + first);
}

STAGE void refresh_sky(render_context* self) {
  const view_camera* camera = &self->view.setting.camera;
  if (self->has_sky && are_same(&self->sky_camera, camera, sizeof *camera)) return;
  self->sky_camera = *camera;
  self->has_sky = !self->desc.is_exhaustive;
  self->first_band = 0;
  if (!camera->sky) memset(self->sky, 0, ((size_t)self->bands << self->band_shift) * sizeof(words));
  for (int band = 0; camera->sky && band < self->bands; band++) {
    for (int column = 0; column < self->columns; column += CHUNK) {
      int left = self->columns - column;
      draw_sky_tiles(self, (tile)((band << self->band_shift) + column),
                     (size_t)(left < CHUNK ? left : CHUNK));
    }
  }
}

#endif  // SHOAL_RENDER_STAGES_SKY_H_
