// The model compiler's stages, its memory and its errors.

#include "physics/lanes/model/compiler.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

// The most rows between two moving bodies, or on tendons, that one env may have at a time. Their
// cost grows with the square of their number.
enum { MOST_DENSE_ROWS = 512 };

// The derived arrays that only the 3D stages have.
#define ONLY_IN_3D                                                                     \
  (LANES_BIT(geom_xpos) | LANES_BIT(geom_xmat) | LANES_BIT(cinert) | LANES_BIT(cvel) | \
   LANES_BIT(cfrc_ext) | LANES_BIT(sensordata))

shoal_status shoal_lanes_refuse(const compiler* self, const char* feature, int type, int id) {
  const char* kind = type == LANES_OBJ_JOINT    ? "joint"
                     : type == LANES_OBJ_GEOM   ? "geom"
                     : type == LANES_OBJ_TENDON ? "tendon"
                                                : "actuator";
  const char* name = self->source->name_of(self->source->model, type, id);
  if (!name) return shoal_fail(self->error, SHOAL_BAD_VALUE, "%s (%s %d)", feature, kind, id);
  return shoal_fail(self->error, SHOAL_BAD_VALUE, "%s (%s '%.100s')", feature, kind, name);
}

//-------------------------------------------- memory ---------------------------------------------

// Copies one varied array, of `rows` rows, from the source.
static void place_varied(lanes_model* model, shoal_arena* arena, lanes_varied array,
                         const double* values, int rows, int stride) {
  size_t count = (size_t)rows * (size_t)stride;
  model->varied[array].values = shoal_arena_take(arena, count, sizeof *values);
  model->varied[array].count = rows;
  model->varied[array].stride = stride;
  if (arena->block && count) memcpy(model->varied[array].values, values, count * sizeof *values);
}

static void place_tables(compiler* self, int floor_points, int pairs, shoal_arena* arena) {
  const lanes_source* m = self->source;
  lanes_model* model = self->model;
#define TAKE(table, count) (table) = shoal_arena_take(arena, (size_t)(count), sizeof *(table))
  TAKE(model->dofs, m->nv);
  TAKE(model->links, m->nbody);
  TAKE(model->trees, m->nbody);
  TAKE(model->bodies, m->nbody);
  TAKE(model->actuators, m->nu);
  TAKE(model->tendons, m->ntendon);
  TAKE(model->wrap_dofs, m->nwrap);
  TAKE(model->limits, m->njnt);
  TAKE(model->tendon_limits, m->ntendon);
  TAKE(model->shapes, m->ngeom);
  TAKE(model->floor_points, floor_points);
  TAKE(model->pairs, pairs);
  TAKE(model->bounds, pairs);
  TAKE(model->geoms, m->ngeom);
  TAKE(model->sites, m->nsite);
  TAKE(model->sensors, m->nsensor);
  TAKE(self->link_poses, m->nbody);
  TAKE(self->geom_shapes, m->ngeom);

#define VARIED(name, rows, stride) place_varied(model, arena, LANES_##name, m->name, rows, stride)
  VARIED(body_mass, m->nbody, 1);
  VARIED(body_inertia, 3 * m->nbody, 1);
  VARIED(geom_friction, m->ngeom, 3);
  VARIED(dof_damping, m->nv, 1);
  VARIED(dof_armature, m->nv, 1);
  VARIED(actuator_gear, m->nu, 6);
  VARIED(jnt_stiffness, m->njnt, 1);
  VARIED(gravity, 3, 1);
  VARIED(wrap_prm, m->nwrap, 1);
  VARIED(geom_pos, 3 * m->ngeom, 1);
}

static shoal_status allocate_tables(compiler* self) {
  int floor_points = 0;
  int pairs = 0;
  shoal_status status = shoal_lanes_count_contacts(self, &floor_points, &pairs);
  if (status) return status;
  shoal_arena arena = {0};
  place_tables(self, floor_points, pairs, &arena);
  self->model->block = shoal_arena_fill(&arena);
  if (!self->model->block) return shoal_fail(self->error, SHOAL_NO_MEMORY, "out of memory");
  place_tables(self, floor_points, pairs, &arena);
  return SHOAL_OK;
}

//-------------------------------------------- stages ---------------------------------------------

static lanes_model options_of(const lanes_source* m) {
  return (lanes_model){.is_rk4 = m->is_rk4,
                       .corrects_rotations = m->corrects_rotations,
                       .stores_subtree_mass = m->stores_subtree_mass,
                       .clips_parallels = m->clips_parallels,
                       .has_gravity = m->has_gravity,
                       .has_euler_damping = m->has_euler_damping,
                       .has_fluid = m->density > 0 || m->viscosity > 0,
                       .timestep = number(m->timestep),
                       .pyramid_factor = number(2 / fmax(m->impratio, LANES_MINVAL)),
                       .density = number(fmax(m->density, 0)),
                       .viscosity = number(fmax(m->viscosity, 0)),
                       .wind = vector_constant(triple_at(m->wind, 0)),
                       .nq = m->nq,
                       .nv = m->nv,
                       .num_bodies = m->nbody,
                       .num_actuators = m->nu,
                       .num_tendons = m->ntendon,
                       .num_geoms = m->ngeom,
                       .num_sites = m->nsite};
}

static void pose_bodies(const compiler* self) {
  const lanes_source* m = self->source;
  self->body_poses[0] = world_pose();
  for (int i = 1; i < m->nbody; i++) {
    self->body_poses[i] =
        pose_from(&self->body_poses[m->body_parentid[i]], pose_at(m->body_pos, m->body_quat, i));
  }
}

static shoal_status list_sensors(const compiler* self) {
  const lanes_source* m = self->source;
  for (int i = 0; i < m->nsensor; i++) {
    if (!self->wishes->sensors[i]) continue;
    int type = m->sensor_type[i];
    int site = m->sensor_objid[i];
    bool is_touch = type == LANES_SENS_TOUCH && m->site_type[site] == LANES_GEOM_SPHERE;
    if (!is_touch && type != LANES_SENS_VELOCIMETER && type != LANES_SENS_GYRO) {
      return shoal_fail(self->error, SHOAL_BAD_VALUE,
                        "a sensor other than a velocimeter, a gyro or a spherical touch sensor");
    }
    self->model->sensors[self->model->num_sensors++] =
        (lanes_sensor){type, site, m->sensor_adr[i], number(triple_at(m->site_size, site).at[0])};
  }
  return SHOAL_OK;
}

// Gives the model the frames of one space. Returns whether its contacts would stay in the plane.
static bool try_space(compiler* self, bool is_planar) {
  self->model->is_planar = is_planar;
  for (int i = 0; i < self->model->num_links; i++) self->model->links[i].is_floating = false;
  shoal_lanes_compile_frames(self);
  shoal_lanes_compile_shapes(self);
  return shoal_lanes_contacts_are_planar(self);
}

static shoal_status compile(compiler* self) {
  lanes_model* model = self->model;
  *model = options_of(self->source);
  pose_bodies(self);
  shoal_status status = allocate_tables(self);
  if (!status) status = shoal_lanes_compile_links(self);
  if (!status) status = shoal_lanes_compile_forces(self);
  if (!status) status = shoal_lanes_compile_contacts(self);
  if (!status) status = list_sensors(self);
  if (status) return status;

  model->most_dense_rows += model->num_tendon_limits;
  if (model->most_dense_rows > MOST_DENSE_ROWS) model->most_dense_rows = MOST_DENSE_ROWS;
  bool may_be_planar = !model->has_fluid && !(self->wishes->arrays & ONLY_IN_3D) &&
                       shoal_lanes_joints_are_planar(self);
  if (!may_be_planar || !try_space(self, true)) try_space(self, false);
  return SHOAL_OK;
}

shoal_status shoal_lanes_compile(const lanes_source* source, const lanes_wishes* wishes,
                                 lanes_model** model, shoal_error* error) {
  compiler self = {source, wishes, calloc(1, sizeof **model), error,
                   calloc((size_t)source->nbody, sizeof(pose))};
  shoal_status status = self.model && self.body_poses
                            ? compile(&self)
                            : shoal_fail(error, SHOAL_NO_MEMORY, "out of memory");
  free(self.body_poses);
  if (status) shoal_lanes_free(self.model);
  *model = status ? NULL : self.model;
  return status;
}

void shoal_lanes_free(lanes_model* model) {
  if (model) free(model->block);
  free(model);
}
