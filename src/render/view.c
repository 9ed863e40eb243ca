#include "render/view.h"

#include <string.h>

#define OPAQUE_ALPHA 0.995F
#define BACK_ALPHA 0.3F  // the share of its alpha that a plane has from behind

// MuJoCo's round shapes are polyhedra, which on average lie this far out.
#define TESSELLATED_RADIUS 0.998F

#define HUGE_LENGTH 1e9F  // its fourth power is still a float32

//-------------------------------------- the camera's frame ---------------------------------------

// Rotates a direction whose entries lie `stride` apart.
static xyz direction_in(const render_pose* camera, const double* direction, size_t stride) {
  double own[3];
  for (size_t i = 0; i < 3; i++) {
    own[i] = camera->rotation[i] * direction[0] + camera->rotation[3 + i] * direction[stride] +
             camera->rotation[6 + i] * direction[2 * stride];
  }
  return (xyz){(float)own[0], (float)own[1], (float)-own[2]};
}

static xyz point_in(const render_pose* camera, const double* point) {
  const double* eye = camera->position;
  return direction_in(camera, (double[]){point[0] - eye[0], point[1] - eye[1], point[2] - eye[2]},
                      1);
}

static xyz as_xyz(const float* values) {
  return (xyz){values[0], values[1], values[2]};
}

static view_power power_of(float exponent) {
  float whole = floorf(least(most(exponent, 0), 128) + 0.5F);
  return (view_power){(int)whole, most(1 - 16 / most(whole, 1), 1.0F / 128)};
}

//-------------------------------------------- shapes ---------------------------------------------

// Lays the bounding capsule along the shape's longest axis, or a round shape's own.
static void bound(view_shape* shape) {
  float size[3] = {shape->size.x, shape->size.y, shape->kind == RENDER_PLANE ? 0 : shape->size.z};
  int axis = 2;
  if (shape->kind != RENDER_CAPSULE && shape->kind != RENDER_CYLINDER) {
    for (int i = 0; i < 2; i++) axis = size[i] > size[axis] ? i : axis;
  }
  float first = size[(axis + 1) % 3];
  float second = size[(axis + 2) % 3];
  bool has_corners = shape->kind == RENDER_BOX || shape->kind == RENDER_PLANE;
  shape->radius = has_corners ? sqrtf(first * first + second * second) : most(first, second);

  float reach = size[axis];
  if (shape->kind == RENDER_SPHERE || shape->kind == RENDER_ELLIPSOID) reach -= shape->radius;
  shape->ends[0] = xyz_moved(shape->center, shape->axes[axis], -reach);
  shape->ends[1] = xyz_moved(shape->center, shape->axes[axis], reach);
}

static bool is_sound(const view_shape* shape) {
  xyz size = shape->size;
  bool has_unit_axes = true;
  for (int i = 0; i < 3; i++) {
    has_unit_axes &= fabsf(xyz_dot(shape->axes[i], shape->axes[i]) - 1) < 1e-3F;
  }
  bool may_be_flat = shape->kind == RENDER_PLANE || shape->kind == RENDER_CAPSULE;
  return has_unit_axes && size.x > 0 && size.y > 0 && (may_be_flat ? size.z >= 0 : size.z > 0) &&
         xyz_dot(shape->center, shape->center) + xyz_dot(size, size) < HUGE_LENGTH * HUGE_LENGTH;
}

static void view_shape_of(const render_scene* scene, const render_shape* given, view_shape* shape) {
  const render_pose* camera = &scene->camera.pose;
  const render_material* material = &given->material;
  shape->texture = material->texture;
  shape->kind = given->kind;
  shape->center = point_in(camera, given->pose.position);
  for (int i = 0; i < 3; i++) shape->axes[i] = direction_in(camera, given->pose.rotation + i, 3);

  shape->size = as_xyz(given->size);
  if (shape->kind == RENDER_SPHERE || shape->kind == RENDER_CAPSULE) {
    shape->size.x *= TESSELLATED_RADIUS;
  }
  if (shape->kind == RENDER_SPHERE) shape->size.z = shape->size.x;
  if (shape->kind == RENDER_SPHERE || shape->kind == RENDER_CAPSULE ||
      shape->kind == RENDER_CYLINDER) {
    shape->size.y = shape->size.x;
  }
  bound(shape);

  float alpha = is_sound(shape) ? most(material->rgba[3], 0) : 0;
  if (shape->kind == RENDER_PLANE && xyz_dot(shape->center, shape->axes[2]) >= 0) {
    alpha *= BACK_ALPHA;
  }
  shape->color = as_xyz(material->rgba);
  shape->alpha = alpha < OPAQUE_ALPHA ? alpha : 1;
  shape->emission = material->emission + scene->ambient;
  shape->specular = material->specular;
  shape->reflectance = material->reflectance;
  shape->shininess = power_of(128 * material->shininess);
  shape->texture_scale = as_xyz(material->texture_scale);
  memcpy(shape->texture_offset, material->texture_offset, sizeof shape->texture_offset);
}

// Returns the first opaque plane that reflects, or else the first that does not.
static int choose_floor(const render_view* view) {
  int floor = VIEW_NO_FLOOR;
  for (int i = 0; i < (int)view->num_shapes; i++) {
    const view_shape* shape = &view->shapes[i];
    if (shape->kind != RENDER_PLANE || shape->alpha != 1) continue;
    if (shape->reflectance > 0) return i;
    if (floor == VIEW_NO_FLOOR) floor = i;
  }
  return floor;
}

static bool comes_before(const view_shape* a, const view_shape* b) {
  if ((a->alpha == 1) != (b->alpha == 1)) return a->alpha == 1;
  return xyz_dot(a->center, a->center) < xyz_dot(b->center, b->center);
}

// Sorts by insertion. Drawing the nearest first spares the shading of what it hides.
static void sort_shapes(render_view* view) {
  view->num_opaque = view->num_drawn = 0;
  for (uint32_t i = 0; i < view->num_shapes; i++) {
    const view_shape* shape = &view->shapes[i];
    if (shape->alpha == 0 || (int)i == view->setting.floor) continue;
    size_t place = view->num_drawn++;
    for (; place && comes_before(shape, &view->shapes[view->order[place - 1]]); place--) {
      view->order[place] = view->order[place - 1];
    }
    view->order[place] = i;
    view->num_opaque += shape->alpha == 1;
  }
}

//-------------------------------------------- lights ---------------------------------------------

static xyz unit(xyz a) {
  return xyz_scaled(a, 1 / xyz_length(a));
}

static view_light view_light_of(const render_scene* scene, const render_light* given,
                                const xyz world_axes[3]) {
  const render_pose* camera = &scene->camera.pose;
  view_light light = {given->is_spot,
                      given->casts_shadow && scene->shadow_map_size > 2,
                      .direction = unit(direction_in(camera, given->direction, 1)),
                      .ambient = as_xyz(given->ambient),
                      .diffuse = as_xyz(given->diffuse),
                      .specular = as_xyz(given->specular),
                      .cos_cutoff = given->cos_cutoff,
                      .focus = power_of(given->exponent),
                      .shadow_extent = given->shadow_extent};
  light.position = point_in(camera, given->position);
  memcpy(light.attenuation, given->attenuation, sizeof light.attenuation);

  xyz side = xyz_cross(light.direction, world_axes[0]);
  if (xyz_dot(side, side) <= 0.01F) side = xyz_cross(light.direction, world_axes[1]);
  light.across[0] = unit(side);
  light.across[1] = xyz_cross(light.direction, light.across[0]);
  return light;
}

//------------------------------------------ reflection -------------------------------------------

static xyz mirror_direction(const view_shape* floor, xyz direction) {
  return xyz_moved(direction, floor->axes[2], -2 * xyz_dot(direction, floor->axes[2]));
}

static xyz mirror_point(const view_shape* floor, xyz point) {
  float height = xyz_dot(xyz_minus(point, floor->center), floor->axes[2]);
  return xyz_moved(point, floor->axes[2], -2 * height);
}

// The floor's reflectance dims a mirrored shape's colour, but not its highlight.
static void mirror(render_view* view, const view_shape* floor) {
  for (size_t i = 0; i < view->num_drawn; i++) {
    view_shape* shape = &view->mirrored_shapes[view->order[i]];
    *shape = view->shapes[view->order[i]];
    shape->center = mirror_point(floor, shape->center);
    for (int k = 0; k < 3; k++) shape->axes[k] = mirror_direction(floor, shape->axes[k]);
    for (int k = 0; k < 2; k++) shape->ends[k] = mirror_point(floor, shape->ends[k]);
    shape->color = xyz_scaled(shape->color, floor->reflectance);
  }
  for (int i = 0; i < view->setting.num_lights; i++) {
    view_light* light = &view->mirrored_lights[i];
    *light = view->setting.lights[i];
    light->position = mirror_point(floor, light->position);
    light->direction = mirror_direction(floor, light->direction);
  }
}

//--------------------------------------------- view ----------------------------------------------

void shoal_render_view(const render_scene* scene, render_view* view) {
  static const double world_axes[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  view_setting* setting = &view->setting;
  *setting = (view_setting){{scene->sky, .half_height = scene->camera.half_height},
                            scene->camera.near,
                            scene->camera.far,
                            (float)scene->shadow_map_size,
                            scene->is_multisampled,
                            .num_lights = (int)scene->num_lights};
  for (int i = 0; i < 3; i++) {
    setting->camera.world_axes[i] = direction_in(&scene->camera.pose, world_axes[i], 1);
  }
  for (size_t i = 0; i < scene->num_lights; i++) {
    setting->lights[i] = view_light_of(scene, &scene->lights[i], setting->camera.world_axes);
  }

  view->num_shapes = scene->num_shapes;
  for (size_t i = 0; i < scene->num_shapes; i++) {
    view_shape_of(scene, &scene->shapes[i], &view->shapes[i]);
  }
  setting->floor = choose_floor(view);
  sort_shapes(view);

  const view_shape* floor = setting->floor == VIEW_NO_FLOOR ? NULL : &view->shapes[setting->floor];
  view->has_reflection = floor && floor->reflectance > 0;
  if (view->has_reflection) mirror(view, floor);
}
