// The features that our physics lacks altogether are refused here, by the members of mjModel that
// show them. Its compiler refuses those that it has only in part, and audit.c catches what a new
// version of MuJoCo adds. These members are looked up apart from the binding, so that the default
// physics needs none of them.

#include "physics/sim/coverage.h"

#include <stdlib.h>
#include <string.h>

#include "physics/sim/on_lanes.h"

// An item of the description that must be zero, or absent from this version of MuJoCo.
typedef struct absent_feature {
  const char* item;
  const char* feature;
} absent_feature;

static const absent_feature absent_features[] = {
    {"size.neq", "an equality constraint"},
    {"size.npair", "an explicit contact pair"},
    {"size.nflex", "a flex"},
    {"size.nplugin", "a plugin"},
    {"size.nmocap", "a mocap body"},
    {"size.nhistory", "an actuator or a sensor with a history"},
    {"size.nplastic", "a plastic spring"},
    {"opt.cone", "an elliptic friction cone"},
    {"opt.noslip_iterations", "the noslip solver"},
    {"opt.disableactuator", "a disabled group of actuators"},
    {"opt.solmix", "another rule for solmix"},
    {"opt.fricmix", "another rule for fricmix"},
    {"model.dof_frictionloss", "a joint with frictionloss"},
    {"model.dof_dampingpoly", "a joint with nonlinear damping"},
    {"model.jnt_stiffnesspoly", "a joint with nonlinear stiffness"},
    {"model.body_gravcomp", "a body with gravcomp"},
    {"model.geom_fluid", "a geom with the ellipsoid model of a fluid"},
    {"model.geom_adhesion", "a geom with adhesion"},
    {"model.geom_surfacevel", "a geom with a surface velocity"},
    {"model.tendon_frictionloss", "a tendon with frictionloss"},
    {"model.tendon_armature", "a tendon with armature"},
    {"model.tendon_dampingpoly", "a tendon with nonlinear damping"},
    {"model.tendon_stiffnesspoly", "a tendon with nonlinear stiffness"},
    {"model.tendon_actfrclimited", "a tendon with an actuatorfrcrange"},
    {"model.actuator_dyntype", "an actuator with an activation"},
    {"model.actuator_gaintype", "an actuator whose gain is not fixed"},
    {"model.actuator_armature", "an actuator with armature"},
    {"model.actuator_damping", "an actuator with damping"},
    {"model.actuator_dampingpoly", "an actuator with damping"},
};

// The <flag> attributes that our physics follows, or that make no difference to it, as MuJoCo's
// enums name them.
static const char* const known_disabled[] = {
    "CONSTRAINT", "EQUALITY",  "FRICTIONLOSS", "LIMIT",   "CONTACT",  "GRAVITY",
    "CLAMPCTRL",  "WARMSTART", "FILTERPARENT", "REFSAFE", "SENSOR",   "MIDPHASE",
    "EULERDAMP",  "AUTORESET", "NATIVECCD",    "ISLAND",  "MULTICCD", NULL};
static const char* const known_enabled[] = {"ENERGY",   "FWDINV", "INVDISCRETE",
                                            "MULTICCD", "ISLAND", NULL};

typedef struct inspector {
  const sim_model* shared;
  const char* description;
  shoal_error* error;  // gets a phrase that names the feature
} inspector;

//------------------------------------------- the items -------------------------------------------

static int64_t number_of(const inspector* self, const char* prefix, const char* name) {
  return shoal_mujoco_number(self->description, prefix, name);
}

static double real_option(const inspector* self, const char* name) {
  double reals[3];
  shoal_mujoco_reals(self->description, "opt.", name, reals);
  return reals[0];
}

static bool has_stage(const inspector* self, const char* flag) {
  return !(number_of(self, "opt.", "disableflags") & number_of(self, "mjDSBL_", flag));
}

// Returns an array of the model and its extent, or NULL if this version of MuJoCo has none such.
static const void* array_of(const inspector* self, const char* item, mj_extent* extent) {
  if (!shoal_mujoco_find_extent(self->description, item, extent)) return NULL;
  return shoal_mujoco_model_array(&self->shared->mj, self->shared->base_model, *extent);
}

static bool is_zero(const inspector* self, const char* item) {
  if (strncmp(item, "model.", strlen("model.")) != 0) return !number_of(self, item, "");
  mj_extent extent = {0};
  const uint8_t* bytes = array_of(self, item, &extent);
  for (size_t i = 0; bytes && i < extent.count * extent.item_bytes; i++) {
    if (bytes[i]) return false;
  }
  return true;
}

//-------------------------------------------- refusals -------------------------------------------

static shoal_status refuse(const inspector* self, const char* feature) {
  return shoal_fail(self->error, SHOAL_BAD_VALUE, "%s", feature);
}

// Refuses any flag of one kind that is set and not known. Its name comes from the enum's item.
static shoal_status check_flags(const inspector* self, const char* option, const char* prefix,
                                const char* const* known, const char* setting) {
  int64_t flags = number_of(self, "opt.", option);
  for (; *known; known++) flags &= ~number_of(self, prefix, *known);
  for (const char* item = self->description; flags && (item = strstr(item + 1, prefix));) {
    const char* name = item + strlen(prefix);
    size_t length = strcspn(name, "=");
    if (!(strtoll(name + length + 1, NULL, 10) & flags)) continue;
    return shoal_fail(self->error, SHOAL_BAD_VALUE, "the flag %.*s %s", (int)length, name, setting);
  }
  return flags ? refuse(self, "an unknown flag") : SHOAL_OK;
}

// Returns whether mj_forward computes cfrc_ext for a sensor, so that a reset would not leave it 0.
static bool senses_body_forces(const inspector* self, const lanes_source* source) {
  static const char* const types[] = {"ACCELEROMETER", "FORCE",       "TORQUE",
                                      "FRAMELINACC",   "FRAMEANGACC", "USER"};
  mj_extent extent = {0};
  const int* stages = array_of(self, "model.sensor_needstage", &extent);
  for (int i = 0; has_stage(self, "SENSOR") && i < source->nsensor; i++) {
    if (stages[i] != self->shared->mj.STAGE_ACC) continue;
    for (size_t k = 0; k < sizeof types / sizeof *types; k++) {
      if (source->sensor_type[i] == number_of(self, "mjSENS_", types[k])) return true;
    }
  }
  return false;
}

void shoal_sim_name_feature(shoal_error* phrase, const char* feature) {
  size_t used = strlen(phrase->message);
  if (strstr(phrase->message, feature)) return;
  (void)snprintf(phrase->message + used, sizeof phrase->message - used, "%s%s", used ? "; " : "",
                 feature);
}

static shoal_status check_features(const inspector* self) {
  for (size_t i = 0; i < sizeof absent_features / sizeof *absent_features; i++) {
    if (!is_zero(self, absent_features[i].item))
      shoal_sim_name_feature(self->error, absent_features[i].feature);
  }
  int64_t integrator = number_of(self, "opt.", "integrator");
  if (integrator != number_of(self, "mjINT_", "EULER") &&
      integrator != number_of(self, "mjINT_", "RK4")) {
    shoal_sim_name_feature(self->error, "an integrator other than Euler and RK4");
  }
  if (*self->error->message) return SHOAL_BAD_VALUE;
  if (check_flags(self, "disableflags", "mjDSBL_", known_disabled, "disabled") ||
      check_flags(self, "enableflags", "mjENBL_", known_enabled, "enabled")) {
    return SHOAL_BAD_VALUE;
  }

  const mj_binding* mj = &self->shared->mj;
  if (mj->state_size != 1 + mj->extents.qpos.count + 2 * mj->extents.qvel.count ||
      mj->extents.actuator_gear.count != 6 * mj->extents.ctrl.count) {
    return refuse(self, "state beside qpos and qvel, or an actuator with several controls");
  }
  return SHOAL_OK;
}

// Refuses a task that reads what our physics does not have.
static shoal_status check_task(const inspector* self) {
  const sim_reads* reads = &self->shared->reads;
#define BIT_OF(name) | 1U << MJ_##name
  if (reads->arrays & ~(0 LANES_DERIVED_ARRAYS(BIT_OF))) {
    return refuse(self, "a task that observes the orientations of sites, or quaternions");
  }
  return SHOAL_OK;
}

//------------------------------------------- the source ------------------------------------------

static const char* name_of(const void* model, int type, int id) {
  const sim_model* shared = model;
  return shared->mj.id2name(shared->base_model, type, id);
}

static shoal_status find_arrays(const inspector* self, lanes_source* source) {
  mj_extent extent = {0};
  const char* missing = NULL;
#define FIND_ARRAY(Type, name)                            \
  source->name = array_of(self, "model." #name, &extent); \
  if (!source->name || extent.item_bytes != sizeof(Type)) missing = #name;
  LANES_SOURCE_ARRAYS(FIND_ARRAY)
  if (missing) {
    return shoal_fail(self->error, SHOAL_BAD_VALUE, "no usable %s in this version of MuJoCo",
                      missing);
  }
  source->geom_solmix = array_of(self, "model.geom_solmix", &extent);
  array_of(self, "model.actuator_gainprm", &extent);
  source->actuator_prms = (int)extent.count / source->nu;
  return SHOAL_OK;
}

static shoal_status read_source(const inspector* self, lanes_source* source) {
  const char* model = (const char*)self->shared->base_model;
  bool has_constraints = has_stage(self, "CONSTRAINT");
  int64_t version = number_of(self, "version", "");  // 3005000 for 3.5.0, but 330 for 3.3.0
#define SIZE(name) .name = (int)number_of(self, "size.", #name)
#define OPTION(name) .name = real_option(self, #name)
  *source = (lanes_source){
      SIZE(nq),
      SIZE(nv),
      SIZE(nu),
      SIZE(nbody),
      SIZE(njnt),
      SIZE(ngeom),
      SIZE(nsite),
      SIZE(ntendon),
      SIZE(nwrap),
      SIZE(nexclude),
      SIZE(nsensor),
      OPTION(timestep),
      OPTION(impratio),
      OPTION(density),
      OPTION(viscosity),
      .gravity = (const double*)(model + self->shared->mj.gravity_at),
      .wind = (const double*)(model + number_of(self, "wind_at", "")),
      .is_rk4 = number_of(self, "opt.", "integrator") == number_of(self, "mjINT_", "RK4"),
      .has_contacts = has_constraints && has_stage(self, "CONTACT"),
      .has_limits = has_constraints && has_stage(self, "LIMIT"),
      .has_gravity = has_stage(self, "GRAVITY"),
      .clamps_controls = has_stage(self, "CLAMPCTRL"),
      .filters_parents = has_stage(self, "FILTERPARENT"),
      .has_safe_solref = has_stage(self, "REFSAFE"),
      .has_euler_damping = has_stage(self, "EULERDAMP"),
      .sums_margins = version >= 3005000,
      .corrects_rotations = version >= 4000000,
      .stores_subtree_mass = number_of(self, "stores_subtree_mass", "") != 0,
      .clips_parallels = number_of(self, "clips_parallels", "") != 0,
      .name_of = name_of,
      .model = self->shared};
  return find_arrays(self, source);
}

static lanes_wishes wishes_of(const sim_model* shared) {
  lanes_wishes wishes = {shoal_sim_lanes_arrays(&shared->reads), shared->reads.sensors};
  wishes.precision = sim_precision_of(shared);
  for (size_t i = 0; i < shared->num_edits; i++) {
    const char* name = shared->task->edits[i];
    wishes.edits_geoms |= strcmp(name, "geom_pos") == 0 || strcmp(name, "geom_size") == 0;
  }
  return wishes;
}

shoal_status shoal_sim_compile(sim_model* shared, shoal_error* error) {
  shoal_error feature = {""};
  inspector self = {shared, shared->options[SIM_DESCRIPTION].text, &feature};
  lanes_source source;
  lanes_wishes wishes = wishes_of(shared);
  shoal_status status = check_features(&self);
  if (!status) status = read_source(&self, &source);
  if (!status) status = shoal_lanes_compile(&source, &wishes, &shared->tables, &feature);
  if (!status) status = check_task(&self);
  if (!status) shared->resets_with_forces = senses_body_forces(&self, &source);
  if (status == SHOAL_NO_MEMORY) return shoal_fail(error, status, "out of memory for a model");
  if (!status) return SHOAL_OK;
  return shoal_fail(error, status,
                    "physics=\"%s\" cannot simulate this model, which has %.300s. Use "
                    "physics=\"mujoco\"",
                    shoal_sim_physics_names[(int)shared->options[SIM_PHYSICS].number],
                    feature.message);
}
