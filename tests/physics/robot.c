#include "physics/robot.h"

#include "check.h"

enum { WORLD, TRUNK, THIGH, SHIN, FOOT, BALL, NUM_BODIES };  // each has one geom
enum { X, Y, Z };

#define SET(array, row, ...)                                               \
  memcpy((char*)(array) + (size_t)(row) * sizeof((double[]){__VA_ARGS__}), \
         (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}))
#define SOLREF 0.02, 1
#define SOLIMP 0.9, 0.95, 0.01, 0.5, 2

// A source, and the memory of its arrays.
typedef struct draft {
  lanes_source source;
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are a type and a name
#define ROOM_FOR(Type, name) Type name[ROBOT_ROOM];
  LANES_SOURCE_ARRAYS(ROOM_FOR)
} draft;

//------------------------------------------- the model -------------------------------------------

static void add_body(draft* m, int parent, double x, double z, int shape) {
  int id = m->source.nbody++;
  m->source.ngeom++;
  m->body_parentid[id] = parent;
  m->body_rootid[id] = parent ? m->body_rootid[parent] : id;
  m->body_jntadr[id] = m->source.njnt;
  m->body_mass[id] = id != WORLD;
  SET(m->body_pos, id, x, 0, z);
  SET(m->body_quat, id, 1, 0, 0, 0);
  SET(m->body_iquat, id, 1, 0, 0, 0);
  SET(m->body_inertia, id, 0.02, 0.03, 0.04);
  SET(m->body_invweight0, id, id != WORLD, 1);

  m->geom_type[id] = shape;
  m->geom_bodyid[id] = id;
  m->geom_contype[id] = m->geom_conaffinity[id] = 1;
  m->geom_condim[id] = id % 2 ? 3 : 1;
  SET(m->geom_size, id, 0.08, 0.15, 0);
  SET(m->geom_quat, id, 1, 0, 0, 0);
  SET(m->geom_friction, id, 0.8, 0, 0);
  SET(m->geom_solref, id, SOLREF);
  SET(m->geom_solimp, id, SOLIMP);
}

// Adds a joint to the last body, and returns its id.
static int add_joint(draft* m, int type, int axis) {
  int id = m->source.njnt++;
  size_t body = (size_t)m->source.nbody - 1;
  m->body_jntnum[body]++;
  m->jnt_type[id] = type;
  m->jnt_qposadr[id] = m->source.nq;
  m->jnt_dofadr[id] = m->source.nv;
  m->jnt_axis[3 * id + axis] = 1;
  if (type == LANES_JNT_FREE) {
    memcpy(m->qpos0 + m->source.nq, m->body_pos + 3 * body, 3 * sizeof(double));
    m->qpos0[m->source.nq + 3] = 1;
  }
  m->source.nq += type == LANES_JNT_FREE ? 7 : 1;
  m->source.nv += type == LANES_JNT_FREE ? 6 : 1;
  return id;
}

static void add_root(draft* m, bool is_planar) {
  if (is_planar) add_joint(m, LANES_JNT_SLIDE, X);
  if (is_planar) add_joint(m, LANES_JNT_SLIDE, Z);
  add_joint(m, is_planar ? LANES_JNT_HINGE : LANES_JNT_FREE, Y);
}

static int add_limited_joint(draft* m, int type, int axis, double range) {
  int id = add_joint(m, type, axis);
  m->jnt_limited[id] = 1;
  m->jnt_stiffness[id] = 0.3;
  m->dof_armature[m->jnt_dofadr[id]] = m->dof_damping[m->jnt_dofadr[id]] = 0.05;
  m->dof_invweight0[m->jnt_dofadr[id]] = 5;
  SET(m->jnt_range, id, -range, range);
  SET(m->jnt_solref, id, SOLREF);
  SET(m->jnt_solimp, id, SOLIMP);
  return id;
}

// Adds a limited tendon over two joints, a motor on the first, and a servo on the tendon.
static void add_drive(draft* m, int hip, int knee) {
  m->source.ntendon = 1;
  m->source.nwrap = m->source.nu = m->tendon_num[0] = 2;
  m->source.actuator_prms = 3;
  m->tendon_limited[0] = 1;
  m->tendon_invweight0[0] = 5;
  m->tendon_stiffness[0] = m->tendon_damping[0] = 0.1;
  SET(m->tendon_range, 0, -1, 1);
  SET(m->tendon_solref_lim, 0, SOLREF);
  SET(m->tendon_solimp_lim, 0, SOLIMP);
  for (int i = 0; i < 2; i++) {
    m->wrap_type[i] = LANES_WRAP_JOINT;
    m->wrap_objid[i] = i ? knee : hip;
    m->wrap_prm[i] = i ? -0.5 : 1;
    SET(m->actuator_gear, i, 3, 0, 0, 0, 0, 0);
    SET(m->actuator_gainprm, i, 1, 0, 0);
  }
  m->actuator_trnid[0] = hip;
  m->actuator_trntype[1] = LANES_TRN_TENDON;
  m->actuator_biastype[1] = LANES_BIAS_AFFINE;
  SET(m->actuator_biasprm, 1, 0, -0.1, -0.01);
}

static void add_sensors(draft* m, bool is_planar) {
  static const int types[] = {LANES_SENS_TOUCH, LANES_SENS_VELOCIMETER, LANES_SENS_GYRO};
  m->source.nsite = 1;
  m->site_type[0] = LANES_GEOM_SPHERE;
  m->site_bodyid[0] = FOOT;
  m->site_size[0] = 0.1;
  m->site_quat[0] = 1;
  m->source.nsensor = is_planar ? 1 : 3;
  for (int i = 0; i < m->source.nsensor; i++) {
    m->sensor_type[i] = types[i];
    m->sensor_adr[i] = 3 * i;
  }
}

static void add_parts(draft* m, bool is_planar) {
  add_body(m, WORLD, 0, 0, LANES_GEOM_PLANE);
  add_body(m, WORLD, 0, 0.7, LANES_GEOM_CAPSULE);
  add_root(m, is_planar);
  add_body(m, TRUNK, 0.1, -0.2, LANES_GEOM_CAPSULE);
  int hip = add_limited_joint(m, LANES_JNT_HINGE, Y, 1);
  add_body(m, THIGH, 0.02, -0.1, LANES_GEOM_CAPSULE);
  int knee = add_limited_joint(m, LANES_JNT_HINGE, is_planar ? Y : X, 2);
  add_limited_joint(m, LANES_JNT_SLIDE, Z, 0.05);
  add_body(m, SHIN, 0, -0.25, LANES_GEOM_SPHERE);
  add_body(m, WORLD, 0.05, 1.3, LANES_GEOM_SPHERE);
  add_root(m, is_planar);
  add_drive(m, hip, knee);
  add_sensors(m, is_planar);
  memcpy(m->qpos_spring, m->qpos0, sizeof m->qpos0);
}

static const char* no_name(const void* model, int type, int id) {
  (void)model, (void)type, (void)id;
  return NULL;
}

robot robot_compile(bool is_planar, bool is_rk4) {
  draft* m = calloc(1, sizeof *m);
  CHECK(m);
  m->source = (lanes_source){.timestep = 0.004,
                             .impratio = 1,
                             .density = is_planar ? 0 : 1,
                             .gravity = (double[]){0, 0, -10},
                             .wind = (double[]){1, 0, 0},
                             .is_rk4 = is_rk4,
                             .has_contacts = true,
                             .has_limits = true,
                             .has_gravity = true,
                             .filters_parents = true,
                             .has_euler_damping = true,
                             .corrects_rotations = true,
                             .clips_parallels = is_rk4,
                             .name_of = no_name};
#define POINT_AT(Type, name) m->source.name = m->name;
  LANES_SOURCE_ARRAYS(POINT_AT)
  add_parts(m, is_planar);

  unsigned only_in_3d = LANES_BIT(geom_xpos) | LANES_BIT(geom_xmat) | LANES_BIT(cinert) |
                        LANES_BIT(cvel) | LANES_BIT(cfrc_ext) | LANES_BIT(sensordata);
  robot self = {NULL, (2 * LANES_TOUCH - 1) & ~(is_planar ? only_in_3d : 0), m->source.nq,
                m->source.nv};
  memcpy(self.qpos0, m->qpos0, sizeof self.qpos0);
  lanes_wishes wishes = {self.arrays, (bool[]){true, true, true}, .precision = LANES_FLOAT32};
  shoal_error error;
  if (shoal_lanes_compile(&m->source, &wishes, &self.model, &error)) fail_at(error.message, "", 0);
  free(m);
  return self;
}

//--------------------------------------------- runs ----------------------------------------------

// What one env has beside its state.
typedef struct robot_env {
  shoal_random random;
  double controls[2], masses[NUM_BODIES];
  double derived[LANES_NUM_DERIVED][ROBOT_ROOM];
} robot_env;

static void absorb(uint64_t* digest, const double* values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint64_t word = 0;
    memcpy(&word, &values[i], sizeof word);
    *digest = (*digest ^ word) * 0x9E3779B97F4A7C15 + 1;
    *digest ^= *digest >> 32;
  }
}

// Draws numbers of any size, or any bytes, for some or all of an array.
static void spoil(shoal_random* random, double* values, size_t count) {
  size_t kind = draw_below(random, 4);
  size_t rarity = draw_below(random, 2) ? 1 : count;
  for (size_t i = 0; i < count; i++) {
    uint64_t bits = shoal_random_bits(random) | (kind == 0 ? UINT64_C(0x7FF) << 52 : 0);
    if (draw_below(random, rarity)) continue;
    if (kind < 2) memcpy(&values[i], &bits, sizeof bits);
    if (kind >= 2) values[i] = shoal_random_uniform(random, -1, 1) * (kind == 2 ? 1e6 : 3);
  }
}

static void prepare(const robot* self, robot_env* env, double* state, bool is_spoilt) {
  for (int i = 0; i < 2; i++) env->controls[i] = shoal_random_uniform(&env->random, -1, 1);
  for (int i = 1; i < NUM_BODIES; i++) env->masses[i] = shoal_random_uniform(&env->random, 1, 2);
  if (!is_spoilt) return;
  memset(state, 0, ROBOT_ROOM * sizeof *state);
  memcpy(state, self->qpos0, (size_t)self->nq * sizeof *state);
  switch (draw_below(&env->random, 4)) {
    case 0: spoil(&env->random, env->controls, 2); break;
    case 1: spoil(&env->random, env->masses, NUM_BODIES); break;
    default: spoil(&env->random, state, (size_t)self->nq + 2 * (size_t)self->nv);
  }
}

// Steps one vector of envs, from `first` on.
static void step_vector(const robot* self, const lanes_pipeline* run, lanes_work* work,
                        robot_env* envs, size_t first, robot_run* result) {
  double* states[LANES_MAX_WIDTH];
  const double* controls[LANES_MAX_WIDTH];
  for (size_t lane = 0; lane < run->width; lane++) {
    states[lane] = result->states[first + lane];
    controls[lane] = envs[first + lane].controls;
    run->vary(work, lane, LANES_body_mass, envs[first + lane].masses);
  }
  lanes_view view = {.stride = sizeof *envs / sizeof(double)};
  for (int i = 0; i < LANES_NUM_DERIVED; i++) view.arrays[i] = envs[first].derived[i];

  lanes_outcome outcomes[LANES_MAX_WIDTH];
  run->load(work, (const double* const*)states, controls);
  run->step(work, 3);
  run->derive(work, self->arrays, &view);
  result->touched |= run->find_contacts(work) << first;
  run->store(work, states, outcomes);
  for (size_t lane = 0; lane < run->width; lane++) {
    uint64_t* digest = &result->digests[first + lane];
    result->failed |= (unsigned)(outcomes[lane] != LANES_OK) << (first + lane);
    absorb(digest, states[lane], ROBOT_ROOM);
    for (int i = 0; i < LANES_NUM_DERIVED; i++) {
      absorb(digest, envs[first + lane].derived[i], ROBOT_ROOM);
    }
  }
}

robot_run robot_play(const robot* self, const lanes_pipeline* pipeline, int steps,
                     unsigned spoilt) {
  robot_run result = {0};
  robot_env* envs = calloc(ROBOT_ENVS, sizeof *envs);
  lanes_work* work = pipeline->open(self->model);
  CHECK(envs && work);
  for (size_t i = 0; i < ROBOT_ENVS; i++) {
    envs[i].random = shoal_random_seeded((shoal_seed){i});
    memcpy(result.states[i], self->qpos0, sizeof self->qpos0);
  }
  for (int step = 0; step < steps; step++) {
    for (size_t i = 0; i < ROBOT_ENVS; i++)
      prepare(self, &envs[i], result.states[i], spoilt >> i & 1);
    for (size_t first = 0; first < ROBOT_ENVS; first += pipeline->width) {
      step_vector(self, pipeline, work, envs, first, &result);
    }
  }
  pipeline->close(work);
  free(envs);
  return result;
}
