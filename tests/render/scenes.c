// C does not order the operands of an expression, so each draw here has a statement of its own.

#include "render/scenes.h"

#include <math.h>

#include "check.h"

static double between(test_scene* self, double low, double high) {
  return shoal_random_uniform(&self->random, low, high);
}

static bool one_in(test_scene* self, size_t count) {
  return draw_below(&self->random, count) == 0;
}

static void fill_doubles(test_scene* self, double* values, size_t count, double low, double high) {
  for (size_t i = 0; i < count; i++) values[i] = between(self, low, high);
}

static void fill_floats(test_scene* self, float* values, size_t count, double low, double high) {
  for (size_t i = 0; i < count; i++) values[i] = (float)between(self, low, high);
}

static render_texture* draw_texture(test_scene* self, bool is_cube) {
  enum { SIDE = 21 };
  uint8_t bytes[6 * SIDE * SIDE * 3];
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)draw_below(&self->random, 256);
  int width = 1 + (int)draw_below(&self->random, SIDE);
  int height = is_cube ? width : 1 + (int)draw_below(&self->random, SIDE);
  render_texture* made =
      shoal_render_make_texture(&(render_image){bytes, width, height, 3, is_cube, is_cube});
  CHECK(made);
  return made;
}

void open_scenes(test_scene* self, uint64_t seed) {
  *self = (test_scene){shoal_random_seeded((shoal_seed){seed})};
  self->flat = draw_texture(self, false);
  self->cube = draw_texture(self, true);
}

void close_scenes(test_scene* self) {
  free(self->flat);
  free(self->cube);
}

render_pose looking_at(const double position[3], const double target[3]) {
  double z[3] = {position[0] - target[0], position[1] - target[1], position[2] - target[2]};
  double level = sqrt(z[0] * z[0] + z[1] * z[1]);
  double length = sqrt(level * level + z[2] * z[2]);
  double x[3] = {level > 0 ? -z[1] / level : 1, level > 0 ? z[0] / level : 0, 0};
  render_pose pose = {{position[0], position[1], position[2]}};
  for (size_t i = 0; i < 3; i++) {
    size_t j = (i + 1) % 3;
    size_t k = (i + 2) % 3;
    pose.rotation[3 * i] = x[i];
    pose.rotation[3 * i + 1] = (z[j] * x[k] - z[k] * x[j]) / length;
    pose.rotation[3 * i + 2] = z[i] / length;
  }
  return pose;
}

// Some poses are upright or lie along an axis, where rays and edges are parallel.
static render_pose draw_pose(test_scene* self, double reach, double lowest) {
  double position[3];
  double target[3];
  fill_doubles(self, position, 2, -reach, reach);
  position[2] = between(self, lowest, reach);
  fill_doubles(self, target, 3, -0.5, 0.5);
  if (one_in(self, 4)) {
    memcpy(target, position, sizeof target);
    target[draw_below(&self->random, 3)] -= 1;
  }
  return looking_at(position, target);
}

static render_shape draw_shape(test_scene* self, render_kind kind) {
  render_shape shape = {kind, draw_pose(self, 1.2, -0.1)};
  fill_floats(self, shape.size, 3, 0.003, one_in(self, 10) ? 1.5 : 0.25);
  render_material* material = &shape.material;
  fill_floats(self, material->rgba, 4, 0, 1);
  if (!one_in(self, 6)) material->rgba[3] = 1;
  material->emission = (float)between(self, 0, 0.2);
  material->specular = (float)between(self, 0, 1);
  material->shininess = (float)between(self, 0, 1);
  if (one_in(self, 3)) material->texture = kind == RENDER_PLANE ? self->flat : self->cube;
  fill_floats(self, material->texture_scale, 3, 0.1, 4);
  fill_floats(self, material->texture_offset, 2, -1, 1);
  return shape;
}

static render_shape draw_any_shape(test_scene* self) {
  return draw_shape(self, (render_kind)draw_below(&self->random, RENDER_BOX + 1));
}

static render_light draw_light(test_scene* self) {
  render_pose pose = draw_pose(self, 3, 0.3);
  render_light light = {.attenuation = {1}};
  light.is_spot = one_in(self, 2);
  light.casts_shadow = one_in(self, 2);
  for (size_t i = 0; i < 3; i++) {
    light.position[i] = pose.position[i];
    light.direction[i] = -pose.rotation[3 * i + 2];
  }
  fill_floats(self, light.ambient, 3, 0, 0.1);
  fill_floats(self, light.diffuse, 3, 0, 0.7);
  fill_floats(self, light.specular, 3, 0, 0.4);
  light.cos_cutoff = (float)between(self, 0.1, 0.9);
  light.exponent = (float)between(self, 0, 12);
  if (one_in(self, 3)) fill_floats(self, light.attenuation + 1, 2, 0, 0.1);
  light.shadow_extent = (float)between(self, 0.3, light.is_spot ? 2 : 20);
  return light;
}

void draw_scene(test_scene* self) {
  render_scene* scene = &self->scene;
  *scene = (render_scene){{draw_pose(self, 3.5, -0.2), .near = 0.02F}, .shapes = self->shapes};
  scene->camera.half_height = (float)between(self, 0.2, 1.2);
  scene->camera.far = (float)between(self, 5, 100);
  scene->sky = one_in(self, 3) ? NULL : self->cube;
  scene->shadow_map_size = 128 << draw_below(&self->random, 6);
  scene->is_multisampled = !one_in(self, 8);
  scene->num_lights = draw_below(&self->random, one_in(self, 8) ? RENDER_MAX_LIGHTS + 1 : 4);
  for (size_t i = 0; i < scene->num_lights; i++) scene->lights[i] = draw_light(self);

  scene->num_shapes = draw_below(&self->random, one_in(self, 10) ? MOST_SHAPES : 12);
  for (size_t i = 0; i < scene->num_shapes; i++) self->shapes[i] = draw_any_shape(self);
  if (!scene->num_shapes || one_in(self, 6)) return;
  render_shape* floor = self->shapes;
  *floor = draw_shape(self, RENDER_PLANE);
  floor->pose = (render_pose){{0}, {1, 0, 0, 0, 1, 0, 0, 0, 1}};
  fill_floats(self, floor->size, 2, 0.5, one_in(self, 2) ? 200 : 3);
  floor->material.reflectance = one_in(self, 3) ? 0 : 0.4F;
}

void change_shapes(test_scene* self) {
  render_scene* scene = &self->scene;
  for (size_t i = scene->num_shapes * 2 / 3; i < scene->num_shapes; i++) {
    if (one_in(self, 2)) self->shapes[i].pose = draw_pose(self, 1.2, -0.1);
  }
  if (scene->num_shapes && one_in(self, 6)) {
    size_t index = draw_below(&self->random, scene->num_shapes);
    self->shapes[index] = draw_any_shape(self);
  }
  if (scene->num_shapes && one_in(self, 4)) scene->num_shapes--;
  if (scene->num_shapes < MOST_SHAPES && one_in(self, 4)) {
    self->shapes[scene->num_shapes++] = draw_any_shape(self);
  }
}
