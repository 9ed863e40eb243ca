// A view: a scene in the camera's frame, in float32.
//
// The eye is at the origin, x is right, y is up and z is the depth. The camera's position is
// subtracted in float64, so a frame is as good far from the world's origin as near it.
//
// The floor is the plane that the picture starts from, and that may reflect. Its reflection is a
// second copy of the shapes and the lights, mirrored in it.
//
// still.c compares the bytes of these structs, so keep padding from between their members.

#ifndef SHOAL_RENDER_VIEW_H_
#define SHOAL_RENDER_VIEW_H_

#include "render/scene.h"
#include "render/xyz.h"

enum { VIEW_NO_FLOOR = -1 };

// Raising to a whole power.
typedef struct view_power {
  int exponent;
  float least;  // a base up to this counts as 0, as its power would be invisible or denormal
} view_power;

typedef struct view_shape {
  const render_texture* texture;
  render_kind kind;
  xyz center, axes[3], size;

  // A capsule that holds the shape, for culling.
  xyz ends[2];
  float radius;

  xyz color;
  float alpha;  // 0 if the shape is left out, and 1 if it is opaque
  float emission, specular, reflectance;
  view_power shininess;
  xyz texture_scale;
  float texture_offset[2];
} view_shape;

typedef struct view_light {
  int is_spot, casts_shadow;
  xyz position, direction;
  xyz ambient, diffuse, specular;
  float cos_cutoff;
  view_power focus;
  float attenuation[3];
  xyz across[2];  // the axes of its shadow map
  float shadow_extent;
} view_light;

// All that the picture of the sky depends on.
typedef struct view_camera {
  const render_texture* sky;
  xyz world_axes[3];
  float half_height;
} view_camera;

// All but the shapes.
typedef struct view_setting {
  view_camera camera;
  float near, far;
  float shadow_map_size;
  int is_multisampled;
  int floor;  // its index among the shapes
  int num_lights;
  view_light lights[RENDER_MAX_LIGHTS];
} view_setting;

typedef struct render_view {
  view_setting setting;
  size_t num_shapes;
  view_shape* shapes;  // in the scene's order

  // The shapes to draw after the floor: the opaque ones and then the others, each nearest first.
  uint32_t* order;
  size_t num_opaque, num_drawn;

  bool has_reflection;
  view_shape* mirrored_shapes;
  view_light mirrored_lights[RENDER_MAX_LIGHTS];
} render_view;

// Fills a view, whose three arrays have room for the scene's shapes.
void shoal_render_view(const render_scene* scene, render_view* view);

#endif  // SHOAL_RENDER_VIEW_H_
