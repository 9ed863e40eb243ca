// Compiles a model's bodies and joints into links, trees and dofs.

#include "physics/lanes/model/compiler.h"

//--------------------------------------------- links ---------------------------------------------

// Returns a dof's axis in its body's frame. A free joint's carries are along the world's axes.
static triple own_axis(const lanes_source* m, const lanes_dof* dof, int index) {
  if (m->jnt_type[dof->joint] != LANES_JNT_FREE) return triple_at(m->jnt_axis, dof->joint);
  return world_pose().axes[(index - m->jnt_dofadr[dof->joint]) % 3];
}

static triple world_axis(const compiler* self, int index) {
  const lanes_dof* dof = &self->model->dofs[index];
  triple axis = own_axis(self->source, dof, index);
  if (self->source->jnt_type[dof->joint] == LANES_JNT_FREE) return axis;
  return direction_from(&self->body_poses[dof->body], axis);
}

static triple world_anchor(const compiler* self, const lanes_dof* dof) {
  const pose* body = &self->body_poses[dof->body];
  if (self->source->jnt_type[dof->joint] == LANES_JNT_FREE) return body->position;
  return pose_from(body, (pose){triple_at(self->source->jnt_pos, dof->joint)}).position;
}

static void add_dof(compiler* self, lanes_link* link, int joint, lanes_motion motion, int qpos) {
  const lanes_source* m = self->source;
  int index = link->end_dof++;
  lanes_dof* dof = &self->model->dofs[index];
  *dof = (lanes_dof){motion,
                     joint,
                     link->body,
                     qpos,
                     number(m->qpos0[qpos]),
                     number(m->qpos_spring[qpos] - m->qpos0[qpos]),
                     .actuation = range_at(m->jnt_actfrclimited[joint], m->jnt_actfrcrange, joint),
                     .is_simple = m->dof_simplenum[index] > 0,
                     .simple_inertia = number(m->dof_M0[index])};
  triple axis = own_axis(m, dof, index);
  for (int i = 0; i < 3; i++) dof->principal_share.at[i] = number(axis.at[i] * axis.at[i]);
}

static shoal_status add_joint(compiler* self, lanes_link* link, int joint) {
  const lanes_source* m = self->source;
  lanes_tree* tree = &self->model->trees[link->tree];
  int qpos = m->jnt_qposadr[joint];
  if (m->dof_damping[m->jnt_dofadr[joint]] < 0) {
    return shoal_lanes_refuse(self, "negative damping", LANES_OBJ_JOINT, joint);
  }
  switch (m->jnt_type[joint]) {
    case LANES_JNT_FREE:
      for (int i = 0; i < 3; i++) add_dof(self, link, joint, LANES_CARRY, qpos + i);
      tree->end_carry += 3;
      for (int i = 0; i < 3; i++) add_dof(self, link, joint, LANES_SPIN, qpos + 3);
      for (int i = 0; i < 4; i++) tree->spring_quat[i] = number(m->qpos_spring[qpos + 3 + i]);
      return SHOAL_OK;
    case LANES_JNT_SLIDE: {
      bool carries = !link->parent && tree->end_carry == link->end_dof;
      add_dof(self, link, joint, carries ? LANES_CARRY : LANES_SLIDE, qpos);
      tree->end_carry += carries;
      return SHOAL_OK;
    }
    case LANES_JNT_HINGE: add_dof(self, link, joint, LANES_HINGE, qpos); return SHOAL_OK;
    default: return shoal_lanes_refuse(self, "a ball joint", LANES_OBJ_JOINT, joint);
  }
}

static shoal_status add_link(compiler* self, int parent, int body) {
  const lanes_source* m = self->source;
  lanes_model* model = self->model;
  int index = model->num_links++;
  int first = m->jnt_dofadr[m->body_jntadr[body]];
  int tree = parent ? model->links[parent].tree : model->num_trees++;
  if (!parent) model->trees[tree] = (lanes_tree){index, first, first};
  model->links[index] = (lanes_link){parent, tree, body, first, first};
  model->bodies[body].link = index;

  shoal_status status = SHOAL_OK;
  for (int i = 0; !status && i < m->body_jntnum[body]; i++) {
    status = add_joint(self, &model->links[index], m->body_jntadr[body] + i);
  }
  return status;
}

shoal_status shoal_lanes_compile_links(compiler* self) {
  const lanes_source* m = self->source;
  lanes_model* model = self->model;
  model->num_links = model->num_trees = 1;
  for (int parent = 0; parent < model->num_links; parent++) {
    lanes_link* link = &model->links[parent];
    link->first_child = model->num_links;
    for (int body = link->body + 1; body < m->nbody; body++) {
      if (!m->body_jntnum[body] || welded_to(m, m->body_parentid[body]) != link->body) continue;
      if (add_link(self, parent, body)) return SHOAL_BAD_VALUE;
    }
    link->end_child = model->num_links;
  }

  for (int body = 1; body < m->nbody; body++) {
    model->bodies[body] =
        (lanes_body){model->bodies[welded_to(m, body)].link, m->body_parentid[body],
                     m->body_rootid[body], .subtree_mass = number(m->body_subtreemass[body])};
  }
  return SHOAL_OK;
}

bool shoal_lanes_joints_are_planar(const compiler* self) {
  for (int i = 0; i < self->model->nv; i++) {
    triple axis = world_axis(self, i);
    bool is_hinge = self->model->dofs[i].motion == LANES_HINGE;
    if (is_hinge ? !is_negligible(hypot(axis.at[X], axis.at[Z])) : !is_negligible(axis.at[Y])) {
      return false;
    }
  }
  return true;
}

//--------------------------------------------- frames --------------------------------------------

// Returns a frame at the origin whose z is a unit vector.
static pose frame_along(triple z) {
  int least = X;
  for (int i = Y; i <= Z; i++) least = fabs(z.at[i]) < fabs(z.at[least]) ? i : least;
  triple x = triple_sum(world_pose().axes[least], -z.at[least], z);
  x = triple_sum((triple){{0}}, 1 / sqrt(triple_dot(x, x)), x);
  triple y;
  for (int i = 0; i < 3; i++) {
    y.at[i] = z.at[(i + 1) % 3] * x.at[(i + 2) % 3] - z.at[(i + 2) % 3] * x.at[(i + 1) % 3];
  }
  return (pose){.axes = {x, y, z}};
}

// Returns the frame of a hinge, a slide or a spin, in the world.
static pose dof_pose(const compiler* self, int index) {
  const lanes_dof* dof = &self->model->dofs[index];
  if (dof->motion == LANES_SPIN) return self->body_poses[dof->body];
  pose frame = self->model->is_planar ? world_pose() : frame_along(world_axis(self, index));
  frame.position = world_anchor(self, dof);
  if (self->model->is_planar) frame.position.at[Y] = 0;
  return frame;
}

// Returns the frame that a tree starts from. It has the world's axes, and lies at the anchor of the
// first joint after the carries.
static pose tree_pose(const compiler* self, const lanes_tree* tree) {
  int last = self->model->links[tree->link].end_dof - 1;
  pose frame = world_pose();
  frame.position = dof_pose(self, tree->end_carry < last ? tree->end_carry : last).position;
  return frame;
}

// Notes whether a link's dofs are the unit spatial vectors, whose angular ones come first.
static void find_unit_dofs(const compiler* self, lanes_link* link) {
  const lanes_model* model = self->model;
  int size = model->is_planar ? 3 : 6;
  if (link->parent || link->end_dof - link->first_dof != size) return;

  // by world axis: the place of a carry along it, and of a turn about it, or -1
  static const int places[2][2][3] = {{{3, 4, 5}, {0, 1, 2}}, {{1, -1, 2}, {-1, 0, -1}}};
  unsigned found = 0;
  for (int i = link->first_dof; i < link->end_dof; i++) {
    lanes_motion motion = model->dofs[i].motion;
    if (motion == LANES_SLIDE || (motion == LANES_HINGE && !model->is_planar)) return;
    for (int axis = 0; axis < 3; axis++) {
      int place = places[model->is_planar][motion != LANES_CARRY][axis];
      triple error = triple_sum(world_axis(self, i), -1, world_pose().axes[axis]);
      if (place < 0 || !is_negligible(sqrt(triple_dot(error, error)))) continue;
      link->unit_dofs[place] = i;
      found |= 1U << place;
    }
  }
  link->is_floating = found == (1U << size) - 1;
}

static void frame_link(compiler* self, int index) {
  lanes_model* model = self->model;
  lanes_link* link = &model->links[index];
  pose frame = self->link_poses[link->parent];
  if (!link->parent) {
    frame = tree_pose(self, &model->trees[link->tree]);
    model->trees[link->tree].origin = vector_constant(frame.position);
  }
  for (int i = link->first_dof; i < link->end_dof; i++) {
    lanes_dof* dof = &model->dofs[i];
    dof->axis = vector_constant(direction_in(&frame, world_axis(self, i)));
    if (dof->motion == LANES_CARRY) continue;
    pose own = dof_pose(self, i);
    dof->frame = pose_constant(pose_in(&frame, own));
    frame = own;
  }
  self->link_poses[index] = frame;
  find_unit_dofs(self, link);
}

void shoal_lanes_compile_frames(compiler* self) {
  const lanes_source* m = self->source;
  lanes_model* model = self->model;
  self->link_poses[0] = world_pose();
  for (int link = 1; link < model->num_links; link++) frame_link(self, link);

  for (int i = 0; i < m->nbody; i++) {
    lanes_body* body = &model->bodies[i];
    pose frame = pose_in(&self->link_poses[body->link], self->body_poses[i]);
    body->frame = pose_constant(frame);
    body->inertial = pose_constant(pose_from(&frame, inertial_pose(m, i)));
  }
  for (int i = 0; i < m->ngeom; i++) {
    model->geoms[i] = (lanes_marker){m->geom_bodyid[i], pose_constant(own_geom_pose(m, i))};
  }
  for (int i = 0; i < m->nsite; i++) {
    int body = m->site_bodyid[i];
    pose frame = pose_in(&self->link_poses[model->bodies[body].link], site_pose(self, i));
    model->sites[i] = (lanes_marker){body, pose_constant(frame)};
  }
}
