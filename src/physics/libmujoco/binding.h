// The user's own MuJoCo, without its headers.
//
// Python describes the library and one compiled model in text, as items " name=a,b,c": the address
// of each function, the value of each enum, and where each array lies. All of a model's or an
// mjData's arrays are in one block, so their offsets hold for every copy.
// python/shoal/_libmujoco/binding.py writes it.

#ifndef SHOAL_PHYSICS_LIBMUJOCO_BINDING_H_
#define SHOAL_PHYSICS_LIBMUJOCO_BINDING_H_

#include "shoal/types.h"

typedef struct mj_model mj_model;
typedef struct mj_data mj_data;

#define MUJOCO_FUNCTIONS(X)                                                                 \
  X(mj_model*, copyModel, (mj_model * to, const mj_model* from))                            \
  X(void, deleteModel, (mj_model * model))                                                  \
  X(mj_data*, makeData, (const mj_model* model))                                            \
  X(void, deleteData, (mj_data * data))                                                     \
  X(int, name2id, (const mj_model* model, int kind, const char* name))                      \
  X(void, getState, (const mj_model* model, const mj_data* data, double* state, int parts)) \
  X(void, setState, (const mj_model* model, mj_data* data, const double* state, int parts)) \
  X(void, objectVelocity,                                                                   \
    (const mj_model* model, const mj_data* data, int kind, int id, double* spin_and_speed,  \
     int is_local))

// clang-format off
// These all take a model and its data.
#define MUJOCO_STAGES(X)                                                                    \
  X(resetData) X(step) X(step2) X(forward) X(rnePostConstraint) X(kinematics) X(comPos)     \
  X(comVel) X(subtreeVel) X(sensorPos) X(sensorVel)

#define MUJOCO_ENUMS(X)                                                                     \
  X(OBJ_BODY) X(OBJ_JOINT) X(OBJ_GEOM) X(OBJ_SITE) X(OBJ_SENSOR) X(OBJ_LIGHT)               \
  X(JNT_FREE) X(JNT_HINGE) X(DSBL_ACTUATION) X(DSBL_SENSOR)                                 \
  X(SENS_FORCE) X(SENS_TORQUE) X(SENS_GYRO) X(SENS_ACCELEROMETER) X(SENS_RANGEFINDER)

#define MUJOCO_MODEL_ARRAYS(X)                                                              \
  X(double, qpos0) X(int, body_parentid) X(double, body_mass) X(double, body_subtreemass)   \
  X(double, body_pos) X(double, body_ipos) X(double, body_quat)                             \
  X(int, jnt_type) X(int, jnt_qposadr) X(int, jnt_dofadr) X(uint8_t, jnt_limited)           \
  X(double, jnt_range) X(double, jnt_stiffness) X(double, dof_damping)                      \
  X(double, geom_size) X(double, geom_pos) X(float, geom_rgba)                              \
  X(double, site_size) X(double, site_pos) X(float, site_rgba)                              \
  X(double, light_pos) X(double, wrap_prm) X(uint8_t, tex_data)                             \
  X(double, hfield_size) X(int, hfield_nrow) X(float, hfield_data)                          \
  X(uint8_t, actuator_ctrllimited) X(double, actuator_ctrlrange)                            \
  X(int, sensor_type) X(int, sensor_adr) X(int, sensor_dim)

#define MUJOCO_DATA_ARRAYS(X)                                                               \
  X(double, qpos) X(double, qvel) X(double, act) X(double, ctrl) X(double, sensordata)      \
  X(double, xpos) X(double, xquat) X(double, xmat) X(double, xipos) X(double, xanchor)      \
  X(double, geom_xpos) X(double, geom_xmat) X(double, site_xpos) X(double, site_xmat)       \
  X(double, cinert) X(double, cvel) X(double, cfrc_ext) X(double, subtree_linvel)           \
  X(double, qfrc_actuator) X(double, qfrc_constraint)                                       \
  X(double, ten_length) X(double, ten_velocity)
// clang-format on

// Where an array lies, from the first one.
typedef struct mj_extent {
  int64_t offset;
  size_t count;
  size_t item_bytes;
} mj_extent;

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and names
#define MUJOCO_FUNCTION_MEMBER(Result, name, parameters) Result(*name) parameters;
#define MUJOCO_STAGE_MEMBER(name) void (*name)(const mj_model* model, mj_data* data);
#define MUJOCO_ENUM_MEMBER(name) int name;
#define MUJOCO_EXTENT_MEMBER(Type, name) mj_extent name;
#define MUJOCO_ARRAY_MEMBER(Type, name) Type* name;
// NOLINTEND(bugprone-macro-parentheses)

// The library's global callbacks.
enum { MUJOCO_CLOCK, MUJOCO_CONTROL, MUJOCO_PASSIVE, MUJOCO_CONTACT_FILTER, MUJOCO_NUM_CALLBACKS };

typedef struct mj_binding {
  MUJOCO_FUNCTIONS(MUJOCO_FUNCTION_MEMBER)
  MUJOCO_STAGES(MUJOCO_STAGE_MEMBER)
  MUJOCO_ENUMS(MUJOCO_ENUM_MEMBER)
  void** callbacks[MUJOCO_NUM_CALLBACKS];
  bool fuses_dots;  // whether the references' NumPy does, on this processor

  // This thread's handlers. The first is from MuJoCo 3.10 on, and the rest are from before.
  void* (*swap_log_handler)(void* handler);
  void* (*get_handlers[2])(void);  // of errors, and of warnings
  void (*set_handlers[2])(void* handler);

  // the model
  const mj_model* original;  // Python's, which lasts only while the env opens
  struct {
    MUJOCO_MODEL_ARRAYS(MUJOCO_EXTENT_MEMBER)
    MUJOCO_DATA_ARRAYS(MUJOCO_EXTENT_MEMBER)
  } of;
  size_t model_anchor,
      data_anchor;  // the offsets, in their structs, of the pointers to qpos0 and qpos
  size_t disabled_at, contacts_at, time_at;  // and of opt.disableflags, ncon and time
  int state_parts;                           // for getState
  size_t state_size;
  double timestep;
  double gravity;  // downwards
  uint32_t hash;   // of what stays the same in other versions of MuJoCo
} mj_binding;

// The arrays of one model and one mjData.
typedef struct mj_arrays {
  MUJOCO_MODEL_ARRAYS(MUJOCO_ARRAY_MEMBER)
  MUJOCO_DATA_ARRAYS(MUJOCO_ARRAY_MEMBER)
  int* disabled;
  const int* num_contacts;
  double* time;
} mj_arrays;

shoal_status shoal_mujoco_bind(const char* description, mj_binding* mj, shoal_error* error);

// Returns the extent of one of the model's arrays above, or NULL.
const mj_extent* shoal_mujoco_extent(const mj_binding* mj, const char* name);

void shoal_mujoco_find_arrays(const mj_binding* mj, mj_model* model, mj_data* data,
                              mj_arrays* arrays);

void* shoal_mujoco_model_array(const mj_binding* mj, mj_model* model, mj_extent extent);

// Gives up the memory of a model's textures, which only a renderer reads.
void shoal_mujoco_drop_textures(const mj_binding* mj, mj_model* model);

#endif  // SHOAL_PHYSICS_LIBMUJOCO_BINDING_H_
