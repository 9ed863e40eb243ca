// OpenGL's lighting, in MuJoCo's passes.
//
// The first pass has the emission and every light that casts no shadow. Each other light then has
// a pass of its own, which is added where no shadow falls. A pass is clamped before the texture
// multiplies it, and rounded to bytes after. Transparent and mirrored shapes take no shadows, and
// so have only the first pass.

#ifndef SHOAL_RENDER_STAGES_LIGHTING_H_
#define SHOAL_RENDER_STAGES_LIGHTING_H_

#include "render/stages/context.h"

enum { FIRST_PASS = -1 };  // any other has the number of its light

// A shape, and the lights on it.
typedef struct lit_shape {
  const view_shape* shape;
  uint32_t index;
  const view_light* lights;
  int num_lights;
  bool takes_shadows;
} lit_shape;

// The points at which a tile is shaded.
typedef struct surface {
  vec point;
  vec ray;     // from the eye; this and the normal have a length of 1
  vec normal;  // which decides whether a light reaches it, and the highlight

  // The normal as OpenGL's interpolation has it at the pixel's centre, which gives the diffuse
  // light. It grows longer where that lies off a curved shape.
  vec interpolated;
} surface;

INLINE bool has_pass(const lit_shape* lit, int pass) {
  return pass == FIRST_PASS || (lit->takes_shadows && lit->lights[pass].casts_shadow);
}

INLINE lanes raise(lanes base, view_power power) {
  base = only(base > power.least, lesser(base, splat(1)));
  lanes result = splat(1);
  for (int bits = power.exponent; bits; bits >>= 1) {
    if (bits & 1) result *= base;
    if (bits > 1) base *= base;
  }
  return result;
}

// The way from some points to a light.
typedef struct light_path {
  vec direction;
  lanes distance;  // to a spot
} light_path;

INLINE light_path path_to(const view_light* light, vec point) {
  if (!light->is_spot) return (light_path){spread(xyz_scaled(light->direction, -1))};
  vec offset = minus(spread(light->position), point);
  lanes distance = root(dot(offset, offset));
  return (light_path){scaled(offset, 1 / distance), distance};
}

// Returns the share of a spot's strength that reaches the start of a path.
INLINE lanes spot_share(const view_light* light, light_path path) {
  lanes cosine = -along(path.direction, light->direction);
  lanes share = only(cosine >= light->cos_cutoff, raise(cosine, light->focus));
  const float* terms = light->attenuation;
  if (terms[0] == 1 && terms[1] == 0 && terms[2] == 0) return share;
  return share / (terms[0] + (terms[1] + terms[2] * path.distance) * path.distance);
}

// Returns what one light adds to the colour of a shape.
INLINE vec light_on(const view_shape* shape, const view_light* light, const surface* at,
                    light_path path) {
  mask is_facing = dot(at->normal, path.direction) > 0;
  vec color = moved(spread(xyz_times(light->ambient, shape->color)),
                    spread(xyz_times(light->diffuse, shape->color)),
                    only(is_facing, dot(at->interpolated, path.direction)));

  xyz specular = xyz_scaled(light->specular, shape->specular);
  if (specular.x != 0 || specular.y != 0 || specular.z != 0) {
    vec halfway = minus(path.direction, at->ray);
    lanes cosine = dot(at->normal, halfway) / root(dot(halfway, halfway));
    color = moved(color, spread(specular), only(is_facing, raise(cosine, shape->shininess)));
  }
  return light->is_spot ? scaled(color, spot_share(light, path)) : color;
}

// Adds one light to the colours of some surfaces.
STAGE void add_light(const view_shape* restrict shape, const view_light* restrict light,
                     const surface* restrict surfaces, size_t count, vec* restrict colors) {
  for (size_t i = 0; i < count; i++) {
    light_path path = path_to(light, surfaces[i].point);
    colors[i] = plus(colors[i], light_on(shape, light, &surfaces[i], path));
  }
}

// Computes the light of one pass, as if no shadow fell.
static void light_pass(const lit_shape* lit, int pass, const surface* surfaces, size_t count,
                       vec* light) {
  const view_shape* shape = lit->shape;
  vec emitted = spread(xyz_scaled(shape->color, pass == FIRST_PASS ? shape->emission : 0));
  for (size_t i = 0; i < count; i++) light[i] = emitted;
  for (int k = 0; k < lit->num_lights; k++) {
    if (pass == (has_pass(lit, k) ? k : FIRST_PASS)) {
      add_light(shape, &lit->lights[k], surfaces, count, light);
    }
  }
  for (size_t i = 0; i < count; i++) light[i] = saturate(light[i]);
}

// Adds a pass to some finished colours. `texels` are those of the texture, or white.
STAGE void add_pass(const vec* restrict light, const words* restrict texels, size_t count,
                    words* restrict colors) {
  for (size_t i = 0; i < count; i++) {
    colors[i] = add_bytes(colors[i], pack(times(light[i], from_bytes(texels[i])), 8));
  }
}

INLINE void fill_colors(words* colors, size_t count, uint32_t color) {
  for (size_t i = 0; i < count; i++) colors[i] = color + (words){0};
}

#endif  // SHOAL_RENDER_STAGES_LIGHTING_H_
