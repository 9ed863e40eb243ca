// Multisampling: the four depths and colours of each pixel, in the tiles that need them.
//
// A tile gets samples when a shape or the floor's edge first touches it. They start as floor or
// sky. Only coverage and depth are found for each sample. A shape mostly has one colour in a pixel.

#ifndef SHOAL_RENDER_STAGES_SAMPLES_H_
#define SHOAL_RENDER_STAGES_SAMPLES_H_

#include "render/stages/rays.h"

// The sky is a cylinder around the eye, which hides the floor beyond it. This is its radius, as a
// share of the far depth.
#define SKY_RADIUS 0.7F

// The part of a shape that is visible in one tile.
typedef struct fragment {
  lanes depth[SAMPLES];  // 0 where a sample does not show the shape
  vec normal;            // if the shape has faces: the sum over the others, in its own frame
} fragment;

typedef struct fragments {
  size_t count;
  tile tiles[CHUNK];
  fragment at[CHUNK];
} fragments;

//-------------------------------------------- opening --------------------------------------------

INLINE const words* sky_of_strip(const render_context* self) {
  return self->sky + ((size_t)self->first_band << self->band_shift);
}

INLINE bool has_tile(const render_context* self, const region* own, tile at) {
  int group = band_of(self, at) / WIDTH;
  int lane = band_of(self, at) % WIDTH;
  float column = (float)column_of(self, at);
  return group >= own->first_group && group < own->end_group && column >= own->left[group][lane] &&
         column <= own->right[group][lane];
}

INLINE mask is_floor_seen(const view_setting* setting, vec ray, meeting met) {
  mask is_seen = met.is_met & (met.distance > setting->near) & (met.distance < setting->far);
  if (!setting->camera.sky) return is_seen;
  lanes up = along(ray, setting->camera.world_axes[2]);
  float radius = SKY_RADIUS * setting->far;
  return is_seen & (met.distance * met.distance * (dot(ray, ray) - up * up) < radius * radius);
}

// Gives samples to those of some tiles that have none.
STAGE void open_samples(render_context* restrict self, tile_list tiles) {
  const view_setting* setting = &self->view.setting;
  const view_shape* floor =
      &self->view.shapes[setting->floor == VIEW_NO_FLOOR ? 0 : setting->floor];
  tile_list fresh = add_tiles(&self->sampled, tiles);
  for (size_t i = 0; i < fresh.count; i++) {
    tile at = fresh.tiles[i];
    tile_samples* restrict own = &self->samples[at];
    vec centers = rays_of(self, at);
    words ground = self->picture[at];
    EACH(s, SAMPLES) {
      own->depth[REAL][s] = own->depth[MIRRORED][s] = splat(setting->far);
      own->color[s] = ground;
    }
    if (has_tile(self, &self->inner_floor, at)) {
      EACH(s, SAMPLES) {
        own->depth[REAL][s] =
            meet_from_eye(RENDER_PLANE, floor, sample_rays(self, centers, s)).distance;
      }
    } else if (has_tile(self, &self->floor, at)) {
      EACH(s, SAMPLES) {
        vec ray = sample_rays(self, centers, s);
        meeting met = meet_from_eye(RENDER_PLANE, floor, ray);
        mask is_seen = is_floor_seen(setting, ray, met);
        own->depth[REAL][s] = choose(is_seen, met.distance, splat(setting->far));
        own->color[s] = (words)choose(is_seen, (lanes)ground, (lanes)sky_of_strip(self)[at]);
      }
    }
  }
}

//------------------------------------------ visibility -------------------------------------------

INLINE void test_each(render_kind kind, render_context* restrict self,
                      const view_shape* restrict shape, int layer, tile_list tiles,
                      fragments* restrict found) {
  // a capsule's two stages have a loop each, which halves the chain of dependent operations
  lanes places[CHUNK][SAMPLES];
  for (size_t i = 0; kind == RENDER_CAPSULE && i < tiles.count; i++) {
    vec centers = rays_of(self, tiles.tiles[i]);
    EACH(s, SAMPLES) places[i][s] = place_in_capsule(shape, sample_rays(self, centers, s));
  }

  size_t count = 0;
  mask hides = shape->alpha == 1 ? EVERYWHERE : NOWHERE;
  for (size_t i = 0; i < tiles.count; i++) {
    tile_samples* restrict own = &self->samples[tiles.tiles[i]];
    vec centers = rays_of(self, tiles.tiles[i]);
    vec normal = {ZERO, ZERO, ZERO};
    mask is_any_seen = NOWHERE;
    EACH(s, SAMPLES) {
      // a reflection lies behind the floor, and so is seen only where there is floor
      lanes near = layer == MIRRORED ? own->depth[REAL][s] : splat(self->view.setting.near);
      vec ray = sample_rays(self, centers, s);
      meeting met = kind == RENDER_CAPSULE ? meet_sphere(kind, shape, ray, places[i][s])
                                           : meet_from_eye(kind, shape, ray);
      mask is_seen = met.is_met & (met.distance > near) & (met.distance < own->depth[layer][s]);
      own->depth[layer][s] = choose(is_seen & hides, met.distance, own->depth[layer][s]);
      found->at[count].depth[s] = only(is_seen, met.distance);
      if (has_faces(kind)) normal = plus(normal, vec_only(is_seen, met.normal));
      is_any_seen |= is_seen;
    }
    if (has_faces(kind)) found->at[count].normal = normal;
    found->tiles[count] = tiles.tiles[i];
    count += any(is_any_seen);
  }
  found->count = count;
}

// Finds the samples of up to CHUNK tiles that show a shape. An opaque one gives them its depth.
STAGE void test_depths(render_context* self, const view_shape* shape, int layer, tile_list tiles,
                       fragments* found) {
  BY_KIND(shape->kind, test_each, self, shape, layer, tiles, found);
}

//-------------------------------------------- colours --------------------------------------------

// Gives a shape's colours to the samples that show it. The floor's is added to a reflection's.
STAGE void write_fragments(render_context* restrict self, const view_shape* shape, int layer,
                           const fragments* found, words* restrict colors) {
  for (size_t i = 0; layer == MIRRORED && i < found->count; i++) {
    colors[i] = add_bytes(colors[i], self->picture[found->tiles[i]]);
  }
  halves alpha = to_weight(to_ints(splat(shape->alpha * 256 + 0.5F)));
  bool is_opaque = shape->alpha == 1;
  for (size_t i = 0; i < found->count; i++) {
    words* own = self->samples[found->tiles[i]].color;
    EACH(s, SAMPLES) {
      words color = is_opaque ? colors[i] : narrow(blend(widen(own[s]), widen(colors[i]), alpha));
      own[s] = (words)choose(found->at[i].depth[s] != 0, (lanes)color, (lanes)own[s]);
    }
  }
}

// Averages all samples into the picture, and drops them.
STAGE void resolve_samples(render_context* restrict self) {
  for (size_t i = 0; i < self->sampled.list.count; i++) {
    tile at = self->sampled.list.tiles[i];
    wide_color sum = {(halves){0} + SAMPLES / 2, (halves){0} + SAMPLES / 2};
    EACH(s, SAMPLES) {
      wide_color color = widen(self->samples[at].color[s]);
      sum = (wide_color){sum.red_blue + color.red_blue, sum.green + color.green};
    }
    self->picture[at] = narrow((wide_color){sum.red_blue / SAMPLES, sum.green / SAMPLES});
  }
  clear_tiles(&self->sampled);
}

#endif  // SHOAL_RENDER_STAGES_SAMPLES_H_
