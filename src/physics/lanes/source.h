// A MuJoCo model as plain arrays: the input from which lanes.h compiles its tables.
//
// The names, the shapes and the enums' values are mjModel's. Whoever fills a source has already
// refused the features that it has no member for.

#ifndef SHOAL_PHYSICS_LANES_SOURCE_H_
#define SHOAL_PHYSICS_LANES_SOURCE_H_

#include <stdbool.h>
#include <stdint.h>

enum { LANES_JNT_FREE, LANES_JNT_BALL, LANES_JNT_SLIDE, LANES_JNT_HINGE };
enum { LANES_GEOM_PLANE, LANES_GEOM_SPHERE = 2, LANES_GEOM_CAPSULE };
enum { LANES_TRN_JOINT, LANES_TRN_TENDON = 3 };
enum { LANES_BIAS_NONE, LANES_BIAS_AFFINE };
enum { LANES_SAME_BODY = 1, LANES_SAME_INERTIA, LANES_SAME_BODY_AXES, LANES_SAME_INERTIA_AXES };
enum { LANES_WRAP_JOINT = 1 };
enum { LANES_SENS_TOUCH, LANES_SENS_VELOCIMETER = 2, LANES_SENS_GYRO };
enum { LANES_OBJ_JOINT = 3, LANES_OBJ_GEOM = 5, LANES_OBJ_TENDON = 18, LANES_OBJ_ACTUATOR };

// The arrays, as X(item type, name).
// clang-format off
#define LANES_SOURCE_ARRAYS(X)                                                                     \
  X(double, qpos0) X(double, qpos_spring)                                                          \
  X(int, body_parentid) X(int, body_rootid) X(int, body_jntadr) X(int, body_jntnum)                \
  X(double, body_pos) X(double, body_quat) X(double, body_ipos) X(double, body_iquat)              \
  X(double, body_mass) X(double, body_subtreemass) X(double, body_inertia)                         \
  X(double, body_invweight0) X(uint8_t, body_sameframe)                                            \
  X(int, jnt_type) X(int, jnt_qposadr) X(int, jnt_dofadr) X(double, jnt_pos) X(double, jnt_axis)   \
  X(double, jnt_stiffness) X(uint8_t, jnt_limited) X(double, jnt_range) X(double, jnt_margin)      \
  X(double, jnt_solref) X(double, jnt_solimp)                                                      \
  X(uint8_t, jnt_actfrclimited) X(double, jnt_actfrcrange)                                         \
  X(double, dof_armature) X(double, dof_damping) X(double, dof_invweight0) X(int, dof_simplenum)   \
  X(double, dof_M0)                                                                                \
  X(int, geom_type) X(int, geom_bodyid) X(int, geom_contype) X(int, geom_conaffinity)              \
  X(int, geom_condim) X(int, geom_priority) X(double, geom_size) X(double, geom_pos)               \
  X(double, geom_quat) X(double, geom_friction) X(double, geom_margin) X(double, geom_gap)         \
  X(double, geom_solref) X(double, geom_solimp) X(uint8_t, geom_sameframe)                         \
  X(int, exclude_signature)                                                                        \
  X(int, site_type) X(int, site_bodyid) X(double, site_size) X(double, site_pos)                   \
  X(double, site_quat) X(uint8_t, site_sameframe)                                                  \
  X(int, tendon_adr) X(int, tendon_num) X(double, tendon_stiffness) X(double, tendon_damping)      \
  X(double, tendon_lengthspring) X(uint8_t, tendon_limited) X(double, tendon_range)                \
  X(double, tendon_margin) X(double, tendon_solref_lim) X(double, tendon_solimp_lim)               \
  X(double, tendon_invweight0) X(int, wrap_type) X(int, wrap_objid) X(double, wrap_prm)            \
  X(int, actuator_trntype) X(int, actuator_trnid) X(int, actuator_biastype)                        \
  X(double, actuator_gear) X(double, actuator_gainprm) X(double, actuator_biasprm)                 \
  X(uint8_t, actuator_ctrllimited) X(double, actuator_ctrlrange)                                   \
  X(uint8_t, actuator_forcelimited) X(double, actuator_forcerange)                                 \
  X(int, sensor_type) X(int, sensor_objid) X(int, sensor_adr)
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are a type and a name
#define LANES_SOURCE_MEMBER(Type, name) const Type* name;

typedef struct lanes_source {
  int nq, nv, nu, nbody, njnt, ngeom, nsite, ntendon, nwrap, nexclude, nsensor;
  int actuator_prms;  // the columns of actuator_gainprm and of actuator_biasprm
  LANES_SOURCE_ARRAYS(LANES_SOURCE_MEMBER)
  const double* geom_solmix;  // NULL in a version of MuJoCo that lacks it

  // mjOption
  double timestep, impratio, density, viscosity;
  const double* gravity;
  const double* wind;
  bool is_rk4;  // otherwise Euler

  // mjOption.disableflags, each negated
  bool has_contacts, has_limits, has_gravity, clamps_controls, filters_parents;
  bool has_safe_solref, has_euler_damping;

  // the rules that differ between versions of MuJoCo
  bool sums_margins;         // a pair's margin is the sum of its geoms', and not the larger
  bool corrects_rotations;   // RK4 integrates the rate of a rotation vector
  bool stores_subtree_mass;  // a subtree's centre of mass is divided by body_subtreemass
  bool clips_parallels;      // capsules within 1e-4 of parallel touch at the ends of their overlap

  // Returns the name of an object of the type LANES_OBJ_..., or NULL. It is only for errors.
  const char* (*name_of)(const void* model, int type, int id);
  const void* model;
} lanes_source;

#endif  // SHOAL_PHYSICS_LANES_SOURCE_H_
