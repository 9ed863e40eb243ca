// Shading any shape but a plane.
//
// OpenGL shades a triangle at the pixel's centre, even where that lies outside the triangle. On a
// limb a few pixels wide most pixels are so. To imitate it, each sample that shows the shape is
// moved along its tangent plane to the centre's ray. The shape is shaded once, at their mean. One
// that is thinner than a pixel is shaded for each sample, as its colours there are far apart.

#ifndef SHOAL_RENDER_STAGES_SOLIDS_H_
#define SHOAL_RENDER_STAGES_SOLIDS_H_

#include "render/stages/samples.h"
#include "render/stages/shadows.h"
#include "render/stages/textures.h"

// These stand for MuJoCo's triangles, and were fitted to its frames.
#define MOST_GRAZING (-0.2F)  // the cosine between a ray and a normal, at a silhouette
#define FLATTENING 0.99F      // what a normal keeps of its length, between vertices

// Returns a curved shape's normal, whose length grows with the point's distance from the surface.
INLINE vec normal_near(render_kind kind, const view_shape* shape, vec point) {
  vec offset = minus(point, spread(shape->center));
  if (kind == RENDER_CAPSULE) {
    lanes place = confine(along(offset, shape->axes[2]), -shape->size.z, shape->size.z);
    offset = moved(offset, spread(shape->axes[2]), -place);
  }
  if (is_round(kind)) return scaled(offset, splat(1 / shape->size.x));
  xyz squares = xyz_times(shape->size, shape->size);
  vec gradient = spread((xyz){1 / squares.x, 1 / squares.y, 1 / squares.z});
  return unit(out_of_axes(times(into_axes(offset, shape->axes), gradient), shape->axes));
}

// Returns the step along a surface's tangent plane that moves its point across the picture.
INLINE vec slide(const surface* at, lanes x, lanes y) {
  lanes facing = lesser(dot(at->ray, at->normal), splat(MOST_GRAZING));
  vec step = scaled(at->ray, -(x * at->normal.x + y * at->normal.y) / facing);
  return (vec){step.x + x, step.y + y, step.z};
}

INLINE void find_each_surface(render_kind kind, const render_context* restrict self,
                              const view_shape* restrict shape, const fragments* restrict found,
                              surface* restrict surfaces) {
  vec rays[CHUNK];
  lanes shares[CHUNK];
  for (size_t i = 0; i < found->count; i++) {
    ints count = NOWHERE;
    EACH(s, SAMPLES) count -= found->at[i].depth[s] != 0;
    shares[i] = 1 / to_lanes(count);
    rays[i] = rays_of(self, found->tiles[i]);
    surfaces[i].ray = unit(rays[i]);
    if (has_faces(kind)) {
      surfaces[i].interpolated = out_of_axes(scaled(found->at[i].normal, shares[i]), shape->axes);
    }
  }

  // a sample that does not show the shape has a depth of 0, and so adds nothing
  for (size_t i = 0; i < found->count; i++) {
    lanes depth = ZERO;
    lanes approach = ZERO;
    vec normals = {ZERO, ZERO, ZERO};
    EACH(s, SAMPLES) {
      lanes own = found->at[i].depth[s];
      vec normal = has_faces(kind)
                       ? surfaces[i].interpolated
                       : normal_near(kind, shape, scaled(sample_rays(self, rays[i], s), own));
      const float* offset = self->sample_offsets[s];
      lanes facing = lesser(dot(surfaces[i].ray, normal), splat(MOST_GRAZING));
      approach += own * (offset[0] * normal.x + offset[1] * normal.y) / facing;
      depth += own;
      normals = plus(normals, vec_only(own != 0, normal));
    }
    surfaces[i].normal = normals;
    surfaces[i].point = scaled(surfaces[i].ray, (depth / surfaces[i].ray.z + approach) * shares[i]);
  }

  for (size_t i = 0; i < found->count; i++) {
    surface* at = &surfaces[i];
    at->normal = unit(at->normal);
    if (has_faces(kind)) continue;
    at->interpolated =
        scaled(normal_near(kind, shape, at->point), splat(is_round(kind) ? FLATTENING : 1));
  }
}

STAGE void find_surfaces(const render_context* self, const view_shape* shape,
                         const fragments* found, surface* surfaces) {
  BY_KIND(shape->kind, find_each_surface, self, shape, found, surfaces);
}

// Returns the direction in which a point looks up its shape's cube. MuJoCo draws a capsule's caps
// as halves of a sphere, which it stretches as much as the whole.
INLINE vec cube_direction(const view_shape* shape, vec point) {
  vec own = into_axes(minus(point, spread(shape->center)), shape->axes);
  if (shape->kind == RENDER_CAPSULE) {
    lanes inner = confine(own.z, -shape->size.z, shape->size.z);
    own.z = inner + (own.z - inner) * (shape->size.z / shape->size.x);
  }
  return times(own, spread(shape->texture_scale));
}

STAGE void texture_solid(const render_context* self, const view_shape* shape,
                         const surface* surfaces, size_t count, words* colors) {
  lookup lookups[CHUNK];
  for (size_t i = 0; i < count; i++) {
    const surface* at = &surfaces[i];
    lanes pixel = at->point.z * self->pixel_size;
    vec directions[3] = {at->point, plus(at->point, slide(at, pixel, ZERO)),
                         plus(at->point, slide(at, ZERO, pixel))};
    EACH(k, 3) directions[k] = cube_direction(shape, directions[k]);
    lookups[i] = place_in_cube(shape->texture, directions);
  }
  sample_cube(shape->texture, lookups, count, colors);
}

static void shade_solid(render_context* self, const lit_shape* lit, const fragments* found,
                        words* colors) {
  size_t count = found->count;
  if (!count) return;
  surface surfaces[CHUNK];
  words texels[CHUNK];
  find_surfaces(self, lit->shape, found, surfaces);
  fill_colors(texels, count, WHITE);
  if (lit->shape->texture) texture_solid(self, lit->shape, surfaces, count, texels);

  fill_colors(colors, count, BLACK);
  for (int pass = FIRST_PASS; pass < lit->num_lights; pass++) {
    if (!has_pass(lit, pass)) continue;
    vec light[CHUNK];
    light_pass(lit, pass, surfaces, count, light);
    if (pass != FIRST_PASS) shadow_solid(self, lit, pass, surfaces, count, light);
    add_pass(light, texels, count, colors);
  }
}

// Shades a solid, and gives its colours to the samples that show it.
static void draw_solid(render_context* self, const lit_shape* lit, int layer,
                       const fragments* found) {
  const view_shape* shape = lit->shape;
  words colors[CHUNK];
  if (!is_round(shape->kind) || 2 * shape->size.x >= shape->center.z * self->pixel_size) {
    shade_solid(self, lit, found, colors);
    write_fragments(self, shape, layer, found, colors);
    return;
  }
  for (int s = 0; s < SAMPLES; s++) {
    fragments one;
    one.count = 0;
    for (size_t i = 0; i < found->count; i++) {
      EACH(k, SAMPLES) one.at[one.count].depth[k] = k == s ? found->at[i].depth[s] : ZERO;
      one.tiles[one.count] = found->tiles[i];
      one.count += any(found->at[i].depth[s] != 0);
    }
    shade_solid(self, lit, &one, colors);
    write_fragments(self, shape, layer, &one, colors);
  }
}

#endif  // SHOAL_RENDER_STAGES_SOLIDS_H_
