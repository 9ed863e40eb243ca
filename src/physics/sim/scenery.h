// A model's scenery: all of its picture that never changes, read once for every thread.
//
// The picture is that of mjv_updateScene with the default options: the geoms, sites and spatial
// tendons of groups 0 to 2. A model with anything that the renderer lacks is refused. The model's
// arrays are looked up apart from the binding, so that an env without frames needs none of them.
//
// The option "_view" asks for frames. It has items as the description does (libmujoco/binding.h):
//
//   size=width,height
//   camera=id                             -1 for the free camera, which the next two place
//   lookat=x,y,z
//   orbit=distance,azimuth,elevation
//   legacy_floor=1                        lay textures on planes as MuJoCo did before 3.12
//   colors_limits=1                       the installed MuJoCo colours a tendon at its limit

#ifndef SHOAL_PHYSICS_SIM_SCENERY_H_
#define SHOAL_PHYSICS_SIM_SCENERY_H_

#include "physics/sim/model.h"
#include "render/renderer.h"

enum { SIM_FREE_CAMERA = -1, SIM_HANGING_POINTS = 100 };

// The arrays of mjData that only a picture needs, as X(item type, name).
// clang-format off
#define SCENERY_DATA_ARRAYS(X)                                                      \
  X(double, cam_xpos) X(double, cam_xmat) X(double, light_xpos) X(double, light_xdir) \
  X(int, ten_wrapadr) X(int, ten_wrapnum) X(int, wrap_obj) X(double, wrap_xpos)
// clang-format on

// A geom or a site. Its size and its own colour are read for each frame, as a task may edit them.
typedef struct sim_object {
  bool is_site;
  size_t id;
  render_kind kind;
  render_material material;  // with the texture's repeats as its scale, if that is flat
  bool is_uniform;           // the texture's scale is for a unit of length, and not for the object
} sim_object;

typedef struct sim_tendon {
  size_t id;
  float width;
  render_material material;
  bool can_hang;  // it is a plain string between two sites

  // its limit, whose impedance colours it if it has no colour of its own
  bool shows_limit;
  double range[2], margin, solimp[5];
} sim_tendon;

typedef struct sim_scenery {
  const render_pipeline* pipeline;
  render_desc desc;

  // It lacks the shapes, and the poses of the lights and of any camera but the free one.
  render_scene scene;
  int camera;
  int light_ids[RENDER_MAX_LIGHTS];  // -1 for the headlight
  bool has_legacy_floor;

  size_t num_objects, num_tendons, num_textures;
  sim_object* objects;
  sim_tendon* tendons;
  render_texture** textures;  // by id; NULL for those that nothing shows
  int hanging_points;         // on the curve of a slack tendon
  double limit_color[3];

  struct {
    SCENERY_DATA_ARRAYS(MUJOCO_EXTENT_MEMBER)
  } extents;
} sim_scenery;

// Reads `shared->scenery`, and declares the frame in `layout`. Close it even if this fails.
shoal_status shoal_sim_open_scenery(sim_model* shared, shoal_layout* layout, shoal_error* error);
void shoal_sim_close_scenery(sim_scenery* self);

// Returns whether an object's colour is MuJoCo's default, which leaves it that of its material.
static inline bool is_default_color(const float rgba[4]) {
  return rgba[0] == 0.5F && rgba[1] == 0.5F && rgba[2] == 0.5F && rgba[3] == 1;
}

#endif  // SHOAL_PHYSICS_SIM_SCENERY_H_
