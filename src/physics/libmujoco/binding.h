// A run-time binding to the user's installed MuJoCo, whose headers and library Shoal is not built
// with.
//
// MuJoCo's struct layouts and enum values differ between versions, so mjModel and mjData are opaque
// here. python/shoal/_libmujoco/binding.py inspects the loaded library and one compiled model, and
// describes them in a string of items " name=a,b,c": the address of each function, the value of
// each enum, and the offset, length and item size of each array. shoal_mujoco_bind parses that
// string into an mj_binding. MuJoCo keeps all the arrays of an mjModel or an mjData in one
// allocation, so their offsets from the first array hold for every copy.
//
// The X-macro lists below name what is bound. Each name is MuJoCo's own without its prefix, and is
// also the item's key, so it cannot be changed. To use another array, add it to its list. Another
// function must be listed in binding.py too.

#ifndef SHOAL_PHYSICS_LIBMUJOCO_BINDING_H_
#define SHOAL_PHYSICS_LIBMUJOCO_BINDING_H_

#include "shoal/types.h"

typedef struct mj_model mj_model;
typedef struct mj_data mj_data;

// The bound mj_ functions, as X(result type, name, parameters).
#define MUJOCO_FUNCTIONS(X)                                                                 \
  X(mj_model*, copyModel, (mj_model * to, const mj_model* from))                            \
  X(void, deleteModel, (mj_model * model))                                                  \
  X(mj_data*, makeData, (const mj_model* model))                                            \
  X(void, deleteData, (mj_data * data))                                                     \
  X(int, name2id, (const mj_model* model, int kind, const char* name))                      \
  X(const char*, id2name, (const mj_model* model, int kind, int id))                        \
  X(void, getState, (const mj_model* model, const mj_data* data, double* state, int parts)) \
  X(void, setState, (const mj_model* model, mj_data* data, const double* state, int parts)) \
  X(void, objectVelocity,                                                                   \
    (const mj_model* model, const mj_data* data, int kind, int id, double* velocity,        \
     int is_local))

// clang-format off
// The bound mj_ functions of the form void f(const mjModel*, mjData*).
#define MUJOCO_STAGES(X)                                                                    \
  X(resetData) X(step) X(step2) X(forward) X(rnePostConstraint) X(kinematics) X(comPos)     \
  X(comVel) X(subtreeVel) X(sensorPos) X(sensorVel) X(camlight) X(tendon)

// The global mjcb_ callbacks that have a proxy in callbacks.c: all but mjcb_contactfilter.
#define MUJOCO_PROXIED_CALLBACKS(X)                                                         \
  X(time) X(control) X(passive) X(sensor) X(act_dyn) X(act_gain) X(act_bias)

// The bound enum values.
#define MUJOCO_ENUMS(X)                                                                     \
  X(OBJ_BODY) X(OBJ_JOINT) X(OBJ_GEOM) X(OBJ_SITE) X(OBJ_SENSOR) X(OBJ_LIGHT)               \
  X(JNT_FREE) X(JNT_HINGE) X(DSBL_ACTUATION) X(DSBL_SENSOR) X(STAGE_ACC)                    \
  X(SENS_FORCE) X(SENS_TORQUE) X(SENS_GYRO) X(SENS_ACCELEROMETER) X(SENS_RANGEFINDER)

// The bound arrays of mjModel, as X(item type, name).
#define MUJOCO_MODEL_ARRAYS(X)                                                              \
  X(double, qpos0) X(int, body_parentid) X(double, body_mass) X(double, body_subtreemass)   \
  X(double, body_inertia) X(double, body_pos) X(double, body_ipos) X(double, body_quat)     \
  X(int, jnt_type) X(int, jnt_qposadr) X(int, jnt_dofadr) X(uint8_t, jnt_limited)           \
  X(double, jnt_range) X(double, jnt_stiffness) X(double, dof_damping)                      \
  X(double, dof_armature) X(double, actuator_gear)                                          \
  X(double, geom_size) X(double, geom_pos) X(double, geom_friction) X(float, geom_rgba)     \
  X(double, site_size) X(double, site_pos) X(float, site_rgba)                              \
  X(double, light_pos) X(double, wrap_prm) X(uint8_t, tex_data)                             \
  X(double, hfield_size) X(int, hfield_nrow) X(float, hfield_data)                          \
  X(uint8_t, actuator_ctrllimited) X(double, actuator_ctrlrange)                            \
  X(int, sensor_type) X(int, sensor_adr) X(int, sensor_dim) X(int, sensor_needstage)

// The bound arrays of mjData: its inputs, and what MuJoCo derives from those.
#define MUJOCO_INPUT_ARRAYS(X) X(double, qpos) X(double, qvel) X(double, act) X(double, ctrl)
#define MUJOCO_DERIVED_ARRAYS(X)                                                            \
  X(double, xpos) X(double, xquat) X(double, xmat) X(double, xipos) X(double, xanchor)      \
  X(double, geom_xpos) X(double, geom_xmat) X(double, site_xpos) X(double, site_xmat)       \
  X(double, cinert) X(double, cvel) X(double, cfrc_ext) X(double, subtree_linvel)           \
  X(double, qfrc_actuator) X(double, qfrc_constraint)                                       \
  X(double, ten_length) X(double, ten_velocity) X(double, sensordata)
#define MUJOCO_DATA_ARRAYS(X) MUJOCO_INPUT_ARRAYS(X) MUJOCO_DERIVED_ARRAYS(X)
// clang-format on

#define MUJOCO_DERIVED_INDEX(Type, name) MJ_##name,
typedef enum mj_derived { MUJOCO_DERIVED_ARRAYS(MUJOCO_DERIVED_INDEX) MJ_NUM_DERIVED } mj_derived;

// The position and size of one array of an mjModel or an mjData.
typedef struct mj_extent {
  int64_t offset;  // in bytes, from the first array: qpos0 in a model, qpos in an mjData
  size_t count;    // of items
  size_t item_bytes;
} mj_extent;

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and names
#define MUJOCO_FUNCTION_MEMBER(Result, name, parameters) Result(*name) parameters;
#define MUJOCO_STAGE_MEMBER(name) void (*name)(const mj_model* model, mj_data* data);
#define MUJOCO_CALLBACK_MEMBER(name) void** name;
#define MUJOCO_ENUM_MEMBER(name) int name;
#define MUJOCO_EXTENT_MEMBER(Type, name) mj_extent name;
#define MUJOCO_ARRAY_MEMBER(Type, name) Type* name;
// NOLINTEND(bugprone-macro-parentheses)

// The addresses of MuJoCo's global mjcb_ variables.
typedef struct mj_callbacks {
  MUJOCO_PROXIED_CALLBACKS(MUJOCO_CALLBACK_MEMBER)
  void** contactfilter;
} mj_callbacks;

// The library's functions and enums, and the layout of one compiled model.
typedef struct mj_binding {
  MUJOCO_FUNCTIONS(MUJOCO_FUNCTION_MEMBER)
  MUJOCO_STAGES(MUJOCO_STAGE_MEMBER)
  MUJOCO_ENUMS(MUJOCO_ENUM_MEMBER)
  mj_callbacks callbacks;
  bool fuses_dots;  // NumPy's dot product uses fused multiply-add on this processor

  // MuJoCo's private hooks for a thread's error and warning handlers. Versions from 3.10 on have
  // swap_log_handler, and earlier ones have the getters and setters.
  void* (*swap_log_handler)(void* handler);
  void* (*get_handlers[2])(void);  // of errors, and of warnings
  void (*set_handlers[2])(void* handler);

  // the model
  const mj_model* original;  // owned by Python, and valid only while the env opens
  struct {
    MUJOCO_MODEL_ARRAYS(MUJOCO_EXTENT_MEMBER)
    MUJOCO_DATA_ARRAYS(MUJOCO_EXTENT_MEMBER)
  } extents;                                 // by the array's name
  size_t model_anchor;                       // byte offset in mjModel of the pointer qpos0
  size_t data_anchor;                        // byte offset in mjData of the pointer qpos
  size_t disabled_at, contacts_at, time_at;  // byte offsets of opt.disableflags, ncon and time
  size_t gravity_at;                         // and of opt.gravity
  int state_parts;                           // the mjtState bits for getState and setState
  size_t state_size;                         // doubles that getState writes
  double timestep;                           // seconds per physics step
  // A checksum of the model's joints and body tree, by which a snapshot is matched to its model. It
  // covers only what stays the same in other versions of MuJoCo.
  uint32_t hash;
} mj_binding;

// Pointers into one mjModel and one mjData, by MuJoCo's names.
typedef struct mj_arrays {
  MUJOCO_MODEL_ARRAYS(MUJOCO_ARRAY_MEMBER)
  MUJOCO_INPUT_ARRAYS(MUJOCO_ARRAY_MEMBER)
  double* derived[MJ_NUM_DERIVED];
  double* gravity;          // mjModel.opt.gravity
  int* disableflags;        // mjModel.opt.disableflags
  const int* num_contacts;  // mjData.ncon
  double* time;             // mjData.time, in seconds
} mj_arrays;

// Parses Python's description. Fails, naming the item, if one is missing or has another item size.
shoal_status shoal_mujoco_bind(const char* description, mj_binding* mj, shoal_error* error);

// Reads the numbers of any item, with 0 for those left out. Returns false if it is absent.
bool shoal_mujoco_item(const char* description, const char* name, int64_t numbers[3]);

// Returns the number of the item with this name in two parts, or 0 if it is absent.
int64_t shoal_mujoco_number(const char* description, const char* prefix, const char* name);

// Reads likewise up to three doubles, each of which is written as the integer with its 64 bits.
void shoal_mujoco_reals(const char* description, const char* prefix, const char* name,
                        double reals[3]);

// Reads the extent of any array. Returns false if this version of MuJoCo has none such.
bool shoal_mujoco_find_extent(const char* description, const char* item, mj_extent* extent);

// Parses only the callbacks, from a description that need have no model.
shoal_status shoal_mujoco_bind_callbacks(const char* description, mj_callbacks* callbacks,
                                         shoal_error* error);

// Returns the extent of the array of that name in MUJOCO_MODEL_ARRAYS, or NULL if there is none.
const mj_extent* shoal_mujoco_extent(const mj_binding* mj, const char* name);

// Points `arrays` into a copy of the bound model, and into an mjData made for it.
void shoal_mujoco_find_arrays(const mj_binding* mj, mj_model* model, mj_data* data,
                              mj_arrays* arrays);

// Returns the address of one array in a copy of the bound model.
void* shoal_mujoco_model_array(const mj_binding* mj, const mj_model* model, mj_extent extent);

// Returns likewise that of an array in an mjData.
void* shoal_mujoco_data_array(const mj_binding* mj, const mj_data* data, mj_extent extent);

// Returns the pages of a model's textures to the operating system. The renderer has its own copies.
void shoal_mujoco_drop_textures(const mj_binding* mj, mj_model* model);

#endif  // SHOAL_PHYSICS_LIBMUJOCO_BINDING_H_
