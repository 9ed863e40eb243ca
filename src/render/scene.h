// A scene: all that one frame shows, in the world's coordinates.
//
// The model of light and materials is OpenGL's fixed pipeline, as MuJoCo's classic renderer uses
// it. Colours run from 0 to 1, with no gamma. Any floats are safe here, even NaN. A shape whose
// numbers make no sense is left out.

#ifndef SHOAL_RENDER_SCENE_H_
#define SHOAL_RENDER_SCENE_H_

#include "render/texture.h"

enum { RENDER_MAX_LIGHTS = 8 };

typedef enum render_kind {
  RENDER_PLANE,  // a rectangle that faces along its z axis
  RENDER_SPHERE,
  RENDER_CAPSULE,  // this and the cylinder lie along their z axes
  RENDER_ELLIPSOID,
  RENDER_CYLINDER,
  RENDER_BOX,
} render_kind;

typedef struct render_pose {
  double position[3];
  double rotation[9];  // row by row; its columns are the object's own axes
} render_pose;

typedef struct render_material {
  float rgba[4];      // with an alpha under 0.995 the shape is transparent, and with 0 absent
  float emission;     // the share of its colour that it has with no light
  float specular;     // the strength of its white highlight
  float shininess;    // from 0 to 1; the highlight's exponent is 128 times this, rounded
  float reflectance;  // of the first opaque plane that has any

  // A plane may have a flat texture, and any other shape a cube. It is looked up at the point in
  // the shape's own frame, times the scale, plus for a plane the offset.
  const render_texture* texture;
  float texture_scale[3];
  float texture_offset[2];
} render_material;

typedef struct render_shape {
  render_kind kind;
  render_pose pose;

  // Half the extent along each axis. A capsule's z leaves out its caps, and a plane's is the
  // spacing of the grid on which it is lit.
  float size[3];
  render_material material;
} render_shape;

typedef struct render_light {
  bool is_spot;  // or else directional
  bool casts_shadow;
  double position[3];
  double direction[3];
  float ambient[3], diffuse[3], specular[3];

  // of a spot
  float cos_cutoff;      // it lights nothing beyond this angle from its direction
  float exponent;        // of the cosine by which it fades towards there; it is rounded
  float attenuation[3];  // it is divided by this polynomial of the distance, the constant first

  // Half the width of the square within which it casts shadows. A spot's is at a distance of 1.
  float shadow_extent;
} render_light;

typedef struct render_camera {
  render_pose pose;   // it looks along -z, with y up
  float half_height;  // of the picture at a distance of 1: the tangent of half the field of view
  float near, far;    // the depths between which it sees; lights have the same `near`
} render_camera;

typedef struct render_scene {
  render_camera camera;
  const render_texture* sky;  // a cube, or NULL for black
  float ambient;              // light that comes from no source
  int shadow_map_size;        // in texels; shadows on planes have the edges that such a map gives
  bool is_multisampled;       // four samples a pixel, or else one

  size_t num_lights;
  render_light lights[RENDER_MAX_LIGHTS];
  size_t num_shapes;
  render_shape* shapes;
} render_scene;

#endif  // SHOAL_RENDER_SCENE_H_
