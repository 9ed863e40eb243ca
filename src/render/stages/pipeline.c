// A frame, as a list of stages. This file is compiled once per instruction set.
//
//   vectors.h, context.h   numbers in lanes; memory and tiles
//   regions.h              which tiles a shape may touch
//   rays.h, samples.h      which samples it covers
//   lighting.h, shadows.h, textures.h
//   planes.h, solids.h     its colour, from those three
//   sky.h, output.h, depth.h

#define LANES_BITS 32
#define LANES_NARROW  // limbs are a few pixels wide, so a tile of 16 lanes would be mostly empty

#include "render/stages/depth.h"
#include "render/stages/planes.h"
#include "render/stages/sky.h"
#include "render/stages/solids.h"

static lit_shape lit_shape_at(const render_context* self, int layer, uint32_t index) {
  const render_view* view = &self->view;
  bool is_real = layer == REAL;
  const view_shape* shape = is_real ? &view->shapes[index] : &view->mirrored_shapes[index];
  return (lit_shape){shape, index, is_real ? view->setting.lights : view->mirrored_lights,
                     view->setting.num_lights, is_real && shape->alpha == 1};
}

//------------------------------------------- the floor -------------------------------------------

static void outline_floor(render_context* self) {
  const view_setting* setting = &self->view.setting;
  self->floor.end_group = self->inner_floor.end_group = 0;
  if (setting->floor == VIEW_NO_FLOOR) return;
  const view_shape* floor = &self->view.shapes[setting->floor];
  outline_plane(self, floor, setting->far, false, &self->scissor, &self->floor);

  // up to this depth, even the longest ray is within the sky
  xyz corner = {(float)self->desc.width * self->pixel_size / 2, setting->camera.half_height, 1};
  float depth = 0.99F * SKY_RADIUS * setting->far / xyz_length(corner);
  outline_plane(self, floor, depth, true, &self->floor, &self->inner_floor);
}

// Gives samples to the tiles at the floor's edge, which lie on each side of the inner ones.
static void open_floor_edge(render_context* self) {
  region before = self->floor;
  region after = self->floor;
  const region* inner = &self->inner_floor;
  for (int group = inner->first_group; group < inner->end_group; group++) {
    mask has_inner = inner->left[group] <= inner->right[group];
    before.right[group] = choose(has_inner, inner->left[group] - 1, before.right[group]);
    after.left[group] = choose(has_inner, inner->right[group] + 1, splat(NO_COLUMN));
  }
  open_samples(self, list_tiles(self, &before, self->tiles));
  open_samples(self, list_tiles(self, &after, self->tiles));
}

// Starts the picture with the sky and the floor.
STAGE void draw_background(render_context* self) {
  tile_list all = list_tiles(self, &self->scissor, self->tiles);
  const words* sky = sky_of_strip(self);
  for (size_t i = 0; i < all.count; i++) self->picture[all.tiles[i]] = sky[all.tiles[i]];

  tile_list tiles = list_tiles(self, &self->floor, self->tiles);
  if (!tiles.count) return;
  lit_shape lit = lit_shape_at(self, REAL, (uint32_t)self->view.setting.floor);
  lit_plane plane = prepare_plane(self, &lit, &self->floor, tiles);
  for (size_t first = 0; first < tiles.count; first += CHUNK) {
    tile_list chunk = chunk_of(tiles, first);
    words colors[CHUNK];
    shade_plane(self, &plane, chunk, colors);
    for (size_t i = 0; i < chunk.count; i++) self->picture[chunk.tiles[i]] = colors[i];
  }
  open_floor_edge(self);
}

//-------------------------------------------- shapes ---------------------------------------------

STAGE void draw_shape(render_context* self, int layer, uint32_t index) {
  if (!is_shown(self, index)) return;
  lit_shape lit = lit_shape_at(self, layer, index);
  region outline;
  outline_shape(self, lit.shape, layer == MIRRORED ? &self->floor : &self->scissor, &outline);
  tile_list tiles = list_tiles(self, &outline, self->tiles);
  if (!tiles.count) return;
  open_samples(self, tiles);

  bool is_plane = lit.shape->kind == RENDER_PLANE;
  lit_plane plane = is_plane ? prepare_plane(self, &lit, &outline, tiles) : (lit_plane){lit};
  for (size_t first = 0; first < tiles.count; first += CHUNK) {
    fragments found;
    test_depths(self, lit.shape, layer, chunk_of(tiles, first), &found);
    if (is_plane) {
      words colors[CHUNK];
      shade_plane(self, &plane, (tile_list){found.tiles, found.count}, colors);
      write_fragments(self, lit.shape, layer, &found, colors);
    } else {
      draw_solid(self, &lit, layer, &found);
    }
  }
}

// MuJoCo blends a transparent shape twice: nearest first, and then furthest first.
static void draw_shapes(render_context* self, int layer) {
  const render_view* view = &self->view;
  for (size_t i = 0; i < view->num_drawn; i++) draw_shape(self, layer, view->order[i]);
  for (size_t i = view->num_drawn; i > view->num_opaque; i--) {
    draw_shape(self, layer, view->order[i - 1]);
  }
}

//------------------------------------------ what moves -------------------------------------------

// Widens `changed` by where the shapes that move may shadow one that does not.
static void add_moving_shadows(render_context* self, uint32_t receiver, region* changed) {
  lit_shape lit = lit_shape_at(self, REAL, receiver);
  region outline;
  outline_shape(self, lit.shape, &self->scissor, &outline);
  for (int k = 0; k < lit.num_lights; k++) {
    size_t num_casters = has_pass(&lit, k) ? find_casters(self, receiver, k) : 0;
    for (size_t i = 0; i < num_casters; i++) {
      if (self->still.is_still[self->casters[i]]) continue;
      if (lit.shape->kind != RENDER_PLANE) {
        widen_region(changed, &outline);
        return;
      }
      region shadow;
      const view_shape* caster = &self->view.shapes[self->casters[i]];
      outline_shadow(self, &lit.lights[k], caster, lit.shape, &outline, &shadow);
      widen_region(changed, &shadow);
    }
  }
}

// Narrows the scissor to the tiles that may differ from the still picture.
STAGE void keep_to_changes(render_context* self) {
  const render_view* view = &self->view;
  region changed;
  fill_region(self, false, &changed);
  for (uint32_t index = 0; index < view->num_shapes; index++) {
    if (view->shapes[index].alpha == 0) continue;
    if (self->still.is_still[index]) {
      add_moving_shadows(self, index, &changed);
      continue;
    }
    for (int layer = REAL; layer <= (view->has_reflection ? MIRRORED : REAL); layer++) {
      region outline;
      outline_shape(self, lit_shape_at(self, layer, index).shape, &self->scissor, &outline);
      widen_region(&changed, &outline);
    }
  }
  self->scissor = changed;
}

//-------------------------------------------- frames ---------------------------------------------

static void begin_frame(render_context* self, const render_scene* scene) {
  // OpenGL's standard pattern, in eighths of a pixel from its centre
  static const float pattern[SAMPLES][2] = {{-1, -3}, {3, -1}, {-3, 1}, {1, 3}};
  shoal_render_view(scene, &self->view);
  self->pixel_size = 2 * scene->camera.half_height / (float)self->desc.height;
  float eighth = scene->is_multisampled ? self->pixel_size / 8 : 0;
  EACH(i, 2 * SAMPLES) self->sample_offsets[i / 2][i % 2] = pattern[i / 2][i % 2] * eighth;

  for (int column = 0; column < self->columns; column++) {
    ints x = column * TILE_WIDTH + LANE_NUMBERS % TILE_WIDTH;
    self->column_x[column] = to_lanes(2 * x + 1 - self->desc.width) * (self->pixel_size / 2);
  }
  for (int band = 0; band < self->bands; band++) {
    ints y = band * TILE_HEIGHT + LANE_NUMBERS / TILE_WIDTH;
    self->band_y[band] = to_lanes(2 * y + 1 - self->desc.height) * (self->pixel_size / 2);
  }
}

static void draw_strips(render_context* self, bool has_still, uint8_t* rgb) {
  for (self->first_band = 0; self->first_band < self->bands;
       self->first_band += self->strip_bands) {
    fill_region(self, true, &self->scissor);
    if (has_still) keep_to_changes(self);
    outline_floor(self);
    draw_background(self);
    if (self->view.has_reflection) draw_shapes(self, MIRRORED);
    draw_shapes(self, REAL);
    resolve_samples(self);
    write_picture(self, list_tiles(self, &self->scissor, self->tiles), rgb);
  }
}

static void draw(render_context* self, const render_scene* scene, uint8_t* rgb) {
  begin_frame(self, scene);
  refresh_sky(self);
  bound_casters(self);

  render_still* still = &self->still;
  bool has_still = !self->desc.is_exhaustive && shoal_render_find_still(still, &self->view);
  if (has_still && !still->has_picture) {
    self->is_still_only = still->has_picture = true;
    draw_strips(self, false, still->rgb);
    self->is_still_only = false;
  }
  if (has_still) memcpy(rgb, still->rgb, (size_t)self->desc.width * self->desc.height * 3);
  draw_strips(self, has_still, rgb);
}

static void draw_depth(render_context* self, const render_scene* scene, float* depth) {
  begin_frame(self, scene);
  for (self->first_band = 0; self->first_band < self->bands;
       self->first_band += self->strip_bands) {
    fill_region(self, true, &self->scissor);
    draw_strip_depth(self, depth);
  }
}

const render_pipeline SHOAL_VARIANT(shoal_render_pipeline) = {open_context, close_context, draw,
                                                              draw_depth};
