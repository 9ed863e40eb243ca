// A compiled model: the tables that the stages loop over.
//
// A link is a body that has joints, together with the jointless bodies below it. Link 0 is the
// world. A tree is a link whose parent is the world, with all the links below it. Tree 0 is the
// world too. Dofs are MuJoCo's. Links are in breadth-first order, so that a pass over them seldom
// waits for the one just before.
//
// Each hinge or slide has a frame, and a link's frame is that of its last joint. In 3D, a joint's
// frame lies at its anchor, with z on its axis. In the plane, it has the world's axes at qpos0, and
// lies at y = 0. Either way, a joint is a constant transform and then a motion by qpos - qpos0.

#ifndef SHOAL_PHYSICS_LANES_TABLES_H_
#define SHOAL_PHYSICS_LANES_TABLES_H_

#include "physics/lanes/lanes.h"

// A constant in both precisions, so that one set of tables serves both without converting.
typedef struct lanes_number {
  double f64;
  float f32;
} lanes_number;

typedef struct lanes_vector {
  lanes_number at[3];
} lanes_vector;

// A frame, as seen from another.
typedef struct lanes_pose {
  lanes_vector position;
  lanes_vector axes[3];
} lanes_pose;

typedef struct lanes_range {
  lanes_number low, high;
} lanes_range;

//------------------------------------------- the trees -------------------------------------------

typedef enum lanes_motion {
  LANES_CARRY,  // a slide with no hinge above it, on a tree's first link: it moves the origin
  LANES_SLIDE,
  LANES_HINGE,
  LANES_SPIN,  // one of a free joint's last three dofs; its first three are carries
} lanes_motion;

typedef struct lanes_dof {
  lanes_motion motion;
  int joint, body;
  int qpos;             // its index there; for a spin, the quaternion's
  lanes_number rest;    // qpos0
  lanes_number spring;  // qpos_spring - qpos0
  lanes_vector axis;    // in the frame before it
  lanes_pose frame;     // likewise
  lanes_range actuation;

  // MuJoCo takes the inertia of a "simple" dof from dof_M0, whatever its body's arrays say. Without
  // armature, they would give body_mass, or for a rotation `principal_share` . body_inertia.
  bool is_simple;
  lanes_number simple_inertia;
  lanes_vector principal_share;
} lanes_dof;

typedef struct lanes_link {
  int parent, tree;
  int body;  // the one with its joints
  int first_dof, end_dof;
  int first_child, end_child;

  // The link's dofs are the unit spatial vectors, in the order of `unit_dofs`. That holds for a
  // free joint, and in the plane for a first link with slides along x and z and a hinge about y.
  bool is_floating;
  int unit_dofs[6];
} lanes_link;

typedef struct lanes_tree {
  int link;                     // its first
  int first_carry, end_carry;   // dofs
  lanes_vector origin;          // at qpos0, in the world
  lanes_number spring_quat[4];  // of a free joint
} lanes_tree;

typedef struct lanes_body {
  int link, parent, root;
  lanes_pose frame, inertial;  // in its link's frame
  lanes_number subtree_mass;
} lanes_body;

//-------------------------------------------- forces ---------------------------------------------

// solref and solimp, as the factors that constraints.h uses.
typedef struct lanes_softness {
  lanes_number margin;
  lanes_number stiffness, damping;
  lanes_number first_impedance, impedance_span, inverse_width;
  lanes_number midpoint, below_midpoint, above_midpoint;
  bool is_linear;               // solimp's power is 1, and otherwise 2
  lanes_number inverse_weight;  // the approximate diagonal of J M^-1 J'
} lanes_softness;

// The limit of a dof, in qpos - qpos0, or of a tendon's length.
typedef struct lanes_limit {
  int index;
  lanes_range range;
  lanes_softness softness;
} lanes_limit;

// A fixed tendon. Its length is the sum of wrap_prm * qpos over its wraps.
typedef struct lanes_tendon {
  int first_wrap, end_wrap;
  lanes_number stiffness, damping;
  lanes_range slack;  // the lengths at which its spring is at rest
} lanes_tendon;

typedef struct lanes_actuator {
  bool is_on_tendon;
  int target;  // a dof or a tendon
  lanes_number gain, bias[3];
  lanes_range control, force;
} lanes_actuator;

//------------------------------------------- contacts --------------------------------------------

// A sphere or a capsule that collides.
typedef struct lanes_shape {
  int link, body;
  lanes_vector centre, axis;         // in its link's frame
  lanes_number radius, half_length;  // the latter is 0 for a sphere
} lanes_shape;

// What two geoms that touch have in common.
typedef struct lanes_surface {
  bool has_friction;
  int geoms[2];         // whose friction counts; the same one twice if it has the higher priority
  lanes_number most_D;  // a stiffer row would round away the inertia that the solver adds it to
  lanes_softness softness;
} lanes_surface;

// A sphere that may touch a level plane: a geom, or one end of a capsule. They are sorted by link.
typedef struct lanes_floor_point {
  int shape, link;
  lanes_number along;      // its place on the shape's axis
  lanes_number clearance;  // the height of its centre when it just touches
  lanes_surface surface;
  int plane_body;  // the world, or a body that is fixed to it
} lanes_floor_point;

// Two shapes that may touch. The normal points from the first to the second.
typedef struct lanes_pair {
  int shapes[2];
  lanes_number reach;     // the squared distance between their axes at which a contact begins
  lanes_number parallel;  // the squared sine below which their axes count as parallel, or -1
  lanes_surface surface;
} lanes_pair;

// A pair's bounding spheres. These are apart from the pairs, as each pass reads them all.
typedef struct lanes_bound {
  int shapes[2];
  lanes_number reach;  // the squared distance between their centres within which they may touch
} lanes_bound;

//------------------------------------------- the view --------------------------------------------

// A geom, in its body's frame, or a site, in its link's.
typedef struct lanes_marker {
  int body;
  lanes_pose frame;
} lanes_marker;

typedef struct lanes_sensor {
  int type, site;
  int address;          // in sensordata
  lanes_number radius;  // of a touch sensor's site
} lanes_sensor;

struct lanes_model {
  void* block;  // the memory of all the tables
  bool is_planar, is_rk4, corrects_rotations, stores_subtree_mass, clips_parallels;
  bool has_gravity, has_euler_damping, has_fluid;
  bool has_servos;  // some actuator's force depends on the state
  lanes_number timestep, density, viscosity;
  lanes_number pyramid_factor;  // 2 / impratio
  lanes_vector wind;

  int nq, nv, num_bodies, num_links, num_trees;
  lanes_dof* dofs;
  lanes_link* links;
  lanes_tree* trees;
  lanes_body* bodies;

  int num_actuators, num_tendons, num_limits, num_tendon_limits;
  lanes_actuator* actuators;
  lanes_tendon* tendons;
  int* wrap_dofs;
  lanes_limit* limits;
  lanes_limit* tendon_limits;

  int num_shapes, num_floor_points, num_pairs;
  double stiffness;     // as shoal_lanes_stiffness gives it
  int most_dense_rows;  // that one env can have at a time, from pairs and tendons
  lanes_shape* shapes;
  lanes_floor_point* floor_points;
  lanes_pair* pairs;
  lanes_bound* bounds;

  int num_geoms, num_sites, num_sensors;
  lanes_marker* geoms;
  lanes_marker* sites;
  lanes_sensor* sensors;  // the wished ones

  // The source's values of each varied array. The stages read `count` of them, `stride` apart.
  struct {
    double* values;
    int count, stride;
  } varied[LANES_NUM_VARIED];
};

#endif  // SHOAL_PHYSICS_LANES_TABLES_H_
