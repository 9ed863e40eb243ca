// Starting a world, and the stages of a step.

#include <string.h>

#include "physics/planar/continuous.h"
#include "physics/planar/positions.h"
#include "physics/planar/velocities.h"

// A mechanism sleeps once all its bodies have been slower than this for so long.
#define STILL_SPEED 0.01F
#define STILL_SPIN (2.0F / 180 * PLANAR_PI)
#define TIME_TO_SLEEP 0.5F

void shoal_planar_start(const planar_model* model, planar_scene* scene) {
  memset(scene->world, 0, sizeof *scene->world);
  for (int i = 0; i < model->num_bodies; i++) {
    const planar_body_spec* spec = &model->bodies[i];
    planar_body* body = &scene->world->bodies[i];
    body->pose = (planar_pose){spec->start_origin, rotation_by(spec->start_angle)};
    body->place = (planar_place){to_world(body->pose, spec->mass.center), spec->start_angle};
    body->bounds = widened(shoal_planar_bounds(&spec->shape, body->pose), PLANAR_PADDING);
  }
  shoal_planar_add_contacts(model, scene, ~0U);
}

// Wakes every body if one is awake, as they are joined. Returns whether any is.
static bool wake_together(const planar_model* model, planar_world* world) {
  bool is_awake = false;
  for (int i = 0; i < model->num_bodies; i++) is_awake |= !world->bodies[i].is_asleep;
  for (int i = 0; is_awake && i < model->num_bodies; i++) planar_wake(&world->bodies[i]);
  return is_awake;
}

static void apply_forces(const planar_model* model, const planar_scene* scene) {
  for (int i = 0; i < model->num_bodies; i++) {
    planar_body* body = &scene->world->bodies[i];
    planar_vec acceleration = {0, scene->gravity};
    if (i == 0) {
      const planar_mass* mass = &model->bodies[0].mass;
      acceleration = plus(acceleration, scaled(mass->inverse_mass, scene->force));
      body->spin += PLANAR_DT * mass->inverse_inertia * scene->torque;
    }
    body->velocity = plus(body->velocity, scaled(PLANAR_DT, acceleration));
  }
}

// Puts the mechanism to sleep if it has been still for long enough, and keeps to its constraints.
static void consider_sleep(const planar_model* model, planar_world* world, bool is_corrected) {
  bool sleeps = is_corrected;
  for (planar_body* body = world->bodies; body < world->bodies + model->num_bodies; body++) {
    bool moves = body->spin * body->spin > STILL_SPIN * STILL_SPIN ||
                 dot(body->velocity, body->velocity) > STILL_SPEED * STILL_SPEED;
    body->still_time = moves ? 0 : body->still_time + PLANAR_DT;
    sleeps &= body->still_time >= TIME_TO_SLEEP;
  }
  for (planar_body* body = world->bodies; sleeps && body < world->bodies + model->num_bodies;
       body++) {
    body->is_asleep = true;
    body->velocity = (planar_vec){0, 0};
    body->spin = body->still_time = 0;
  }
}

// The stages that follow the velocity solver.
static void move(const planar_model* model, planar_scene* scene) {
  planar_body* bodies = scene->world->bodies;
  planar_place starts[PLANAR_MAX_BODIES];
  planar_pose start_poses[PLANAR_MAX_BODIES];
  for (int i = 0; i < model->num_bodies; i++) {
    starts[i] = bodies[i].place;
    start_poses[i] =
        pose_about(starts[i].center, bodies[i].pose.rotation, model->bodies[i].mass.center);
    shoal_planar_integrate(&bodies[i], PLANAR_DT);
  }

  bool is_corrected = shoal_planar_correct_all(model, scene->world);
  consider_sleep(model, scene->world, is_corrected);

  unsigned moved = 0;
  for (int i = 0; i < model->num_bodies; i++) {
    moved |= (unsigned)shoal_planar_follow_move(&model->bodies[i], &bodies[i], start_poses[i]) << i;
  }
  shoal_planar_add_contacts(model, scene, moved);
  shoal_planar_resolve_impacts(model, scene, starts);
}

void shoal_planar_step(const planar_model* model, planar_scene* scenes, size_t count,
                       void* scratch) {
  planar_scene* awake[PLANAR_GROUP_SIZE] = {NULL};
  size_t num_awake = 0;
  for (planar_scene* scene = scenes; scene < scenes + count; scene++) {
    shoal_planar_update_contacts(model, scene);
    if (!wake_together(model, scene->world)) continue;
    apply_forces(model, scene);
    awake[num_awake++] = scene;
  }
  model->solver->solve(model, awake, num_awake, scratch);
  for (size_t i = 0; i < num_awake; i++) move(model, awake[i]);
}
