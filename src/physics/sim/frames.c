#include "physics/sim/frames.h"

#include <stdlib.h>
#include <string.h>

#include "physics/sim/env.h"
#include "physics/sim/on_libmujoco.h"
#include "physics/sim/tendons.h"

struct sim_canvas {
  const sim_scenery* scenery;
  render_context* context;
  render_scene scene;
  render_shape shapes[];
};

sim_canvas* shoal_sim_open_canvas(const sim_scenery* scenery) {
  sim_canvas* self = calloc(1, sizeof *self + scenery->desc.max_shapes * sizeof *self->shapes);
  if (!self) return NULL;
  *self = (sim_canvas){scenery, scenery->pipeline->open(&scenery->desc), scenery->scene};
  self->scene.shapes = self->shapes;
  if (self->context) return self;
  free(self);
  return NULL;
}

void shoal_sim_close_canvas(sim_canvas* self) {
  if (self) self->scenery->pipeline->close(self->context);
  free(self);
}

//------------------------------------------- the scene -------------------------------------------

static render_pose pose_at(const double* positions, const double* rotations, size_t id) {
  render_pose pose;
  memcpy(pose.position, positions + 3 * id, sizeof pose.position);
  memcpy(pose.rotation, rotations + 9 * id, sizeof pose.rotation);
  return pose;
}

// A flat texture repeats across its plane, and a cube is stretched over its shape, unless uniform.
static void lay_texture(const sim_scenery* scenery, const sim_object* object, render_shape* shape) {
  float* scale = shape->material.texture_scale;
  if (shape->kind != RENDER_PLANE) {
    for (int i = 0; i < 3; i++) scale[i] = object->is_uniform ? 1 : 1 / shape->size[i];
    return;
  }
  for (int i = 0; i < 2; i++) {
    scale[i] /= object->is_uniform ? 2 : 2 * shape->size[i];
    shape->material.texture_offset[i] =
        scenery->has_legacy_floor ? -0.5F : scale[i] * shape->size[i];
  }
  scale[1] = -scale[1];
}

static void place_object(const sim* s, const sim_object* object, render_shape* shape) {
  size_t id = object->id;
  const double* size = (object->is_site ? s->a.site_size : s->a.geom_size) + 3 * id;
  const float* rgba = (object->is_site ? s->a.site_rgba : s->a.geom_rgba) + 4 * id;
  shape->kind = object->kind;
  shape->pose = object->is_site ? pose_at(derived(s, site_xpos), derived(s, site_xmat), id)
                                : pose_at(derived(s, geom_xpos), derived(s, geom_xmat), id);

  // MuJoCo lists a radius once
  bool has_axis = object->kind == RENDER_CAPSULE || object->kind == RENDER_CYLINDER;
  bool is_sphere = object->kind == RENDER_SPHERE;
  shape->size[0] = (float)size[0];
  shape->size[1] = (float)size[has_axis || is_sphere ? 0 : 1];
  shape->size[2] = (float)size[is_sphere ? 0 : has_axis ? 1 : 2];

  shape->material = object->material;
  if (!is_default_color(rgba)) memcpy(shape->material.rgba, rgba, sizeof shape->material.rgba);
  if (shape->material.texture) lay_texture(s->canvas->scenery, object, shape);
}

static void place_camera_and_lights(const sim* s, const sim_scenery* scenery, render_scene* scene) {
#define DATA(name) ((const double*)shoal_mujoco_data_array(s->mj, s->data, scenery->extents.name))
  render_pose* camera = &scene->camera.pose;
  if (scenery->camera != SIM_FREE_CAMERA) {
    *camera = pose_at(DATA(cam_xpos), DATA(cam_xmat), (size_t)scenery->camera);
  }
  for (size_t i = 0; i < scene->num_lights; i++) {
    render_light* light = &scene->lights[i];
    ptrdiff_t id = scenery->light_ids[i];
    for (int k = 0; k < 3; k++) {
      light->position[k] = id < 0 ? camera->position[k] : DATA(light_xpos)[3 * id + k];
      light->direction[k] = id < 0 ? -camera->rotation[3 * k + 2] : DATA(light_xdir)[3 * id + k];
    }
  }
}

static void build_scene(void* context) {
  const sim_env* env = context;
  sim* s = env->s;
  const sim_scenery* scenery = s->canvas->scenery;
  render_scene* scene = &s->canvas->scene;
  const double* qpos = sim_saved_physics(env) + 1;  // after the time
  if (*sim_condition_of(env) == RESET_FAILED) shoal_mujoco_fail("its last reset failed");
  shoal_sim_check(qpos, s->nq);
  shoal_sim_view_data(s);
  shoal_sim_resume(env);

  memcpy(s->a.qpos, qpos, s->nq * sizeof *qpos);
  s->mj->kinematics(s->model, s->data);
  s->mj->comPos(s->model, s->data);
  s->mj->camlight(s->model, s->data);
  if (scenery->num_tendons) s->mj->tendon(s->model, s->data);

  place_camera_and_lights(s, scenery, scene);
  scene->num_shapes = scenery->num_objects;
  for (size_t i = 0; i < scenery->num_objects; i++) {
    place_object(s, &scenery->objects[i], &scene->shapes[i]);
  }
  shoal_sim_add_tendons(s, scenery, scene);
}

//-------------------------------------------- frames ---------------------------------------------

// Returns the canvas with an env's scene. If its state has none, as after a failure, this returns
// NULL and zeroes the frame.
static const sim_canvas* prepare(const shoal_data* data, size_t row, void* frame,
                                 size_t pixel_bytes) {
  sim_env env = sim_env_at(data, row);
  shoal_error ignored;
  if (!shoal_sim_run(env.s, build_scene, &env, &ignored)) return env.s->canvas;
  const render_desc* desc = &env.shared->scenery->desc;
  memset(frame, 0, (size_t)desc->width * (size_t)desc->height * pixel_bytes);
  return NULL;
}

void shoal_sim_render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const sim_canvas* canvas = prepare(data, row, rgb, 3);
  if (canvas) canvas->scenery->pipeline->draw(canvas->context, &canvas->scene, rgb);
}

void shoal_sim_render_depth(const shoal_data* data, size_t row, float* depth) {
  const sim_canvas* canvas = prepare(data, row, depth, sizeof *depth);
  if (canvas) canvas->scenery->pipeline->draw_depth(canvas->context, &canvas->scene, depth);
}
