// Compiles a model's limits, tendons and actuators, and the softness of any constraint.

#include "physics/lanes/model/compiler.h"

static double clamp_impedance(double value) {
  return fmin(fmax(value, 1e-4), 0.9999);
}

shoal_status shoal_lanes_compile_softness(const compiler* self, softness_source given,
                                          lanes_softness* softness) {
  const double* solref = given.solref;
  const double* solimp = given.solimp;
  double power = fmax(solimp[4], 1);
  if (power != 1 && power != 2) {
    return shoal_lanes_refuse(self, "a solimp whose power is not 1 or 2", given.type, given.id);
  }
  if ((solref[0] > 0) != (solref[1] > 0)) {
    return shoal_lanes_refuse(self, "a solref of mixed signs", given.type, given.id);
  }

  // a positive solref is a time constant and a damping ratio, and a negative one is -k and -b
  double first = clamp_impedance(solimp[0]);
  double last = clamp_impedance(solimp[1]);
  double stiffness = -solref[0] / (last * last);
  double damping = -solref[1] / last;
  if (solref[0] > 0) {
    double time = fmax(solref[0], self->source->has_safe_solref ? 2 * self->source->timestep : 0);
    double period = last * time * solref[1];
    stiffness = 1 / fmax(period * period, LANES_MINVAL);
    damping = 2 / fmax(last * time, LANES_MINVAL);
  }

  double width = solimp[2];
  if (width <= LANES_MINVAL) first = last = (first + last) / 2;
  double midpoint = clamp_impedance(solimp[3]);
  *softness = (lanes_softness){.margin = number(given.margin),
                               .stiffness = number(stiffness),
                               .damping = number(damping),
                               .first_impedance = number(first),
                               .impedance_span = number(last - first),
                               .inverse_width = number(1 / fmax(width, LANES_MINVAL)),
                               .midpoint = number(midpoint),
                               .below_midpoint = number(1 / midpoint),
                               .above_midpoint = number(1 / (1 - midpoint)),
                               .is_linear = power == 1,
                               .inverse_weight = number(fmax(given.inverse_weight, LANES_MINVAL))};
  return SHOAL_OK;
}

// Fills a limit, whose range is counted from `zero`. It has one row, for the nearer of its ends.
static shoal_status compile_limit(const compiler* self, softness_source given, const double* range,
                                  double zero, lanes_limit* limit) {
  if (range[1] - range[0] < 2 * given.margin) {
    return shoal_lanes_refuse(self, "a limit whose margins overlap", given.type, given.id);
  }
  limit->range = (lanes_range){number(range[0] - zero), number(range[1] - zero)};
  return shoal_lanes_compile_softness(self, given, &limit->softness);
}

static shoal_status add_joint_limit(compiler* self, size_t joint) {
  const lanes_source* m = self->source;
  if (!m->has_limits || !m->jnt_limited[joint] || m->jnt_type[joint] == LANES_JNT_FREE) {
    return SHOAL_OK;
  }
  lanes_limit* limit = &self->model->limits[self->model->num_limits++];
  limit->index = m->jnt_dofadr[joint];
  softness_source given = {LANES_OBJ_JOINT,           (int)joint,
                           m->jnt_solref + 2 * joint, m->jnt_solimp + 5 * joint,
                           m->jnt_margin[joint],      m->dof_invweight0[limit->index]};
  return compile_limit(self, given, m->jnt_range + 2 * joint, m->qpos0[m->jnt_qposadr[joint]],
                       limit);
}

//-------------------------------------------- tendons --------------------------------------------

static bool is_actuated(const lanes_source* m, size_t tendon) {
  for (size_t i = 0; i < (size_t)m->nu; i++) {
    bool is_on_tendon = m->actuator_trntype[i] == LANES_TRN_TENDON;
    if (is_on_tendon && m->actuator_trnid[2 * i] == (int)tendon) return true;
  }
  return false;
}

// A spatial tendon that exerts no force, and that nobody reads, is only a picture. It gets no
// wraps.
static shoal_status add_tendon(compiler* self, size_t index) {
  const lanes_source* m = self->source;
  lanes_model* model = self->model;
  int first = m->tendon_adr[index];
  bool is_limited = m->has_limits && m->tendon_limited[index];
  if (m->wrap_type[first] != LANES_WRAP_JOINT) {
    bool is_read = self->wishes->arrays & (LANES_BIT(ten_length) | LANES_BIT(ten_velocity));
    bool is_passive = m->tendon_stiffness[index] != 0 || m->tendon_damping[index] != 0;
    if (!is_read && !is_passive && !is_limited && !is_actuated(m, index)) return SHOAL_OK;
    return shoal_lanes_refuse(self, "a spatial tendon", LANES_OBJ_TENDON, (int)index);
  }

  int end = first + m->tendon_num[index];
  for (int i = first; i < end; i++) model->wrap_dofs[i] = m->jnt_dofadr[m->wrap_objid[i]];
  model->tendons[index] = (lanes_tendon){first, end, number(m->tendon_stiffness[index]),
                                         number(m->tendon_damping[index]),
                                         range_at(true, m->tendon_lengthspring, (int)index)};
  if (!is_limited) return SHOAL_OK;

  lanes_limit* limit = &model->tendon_limits[model->num_tendon_limits++];
  limit->index = (int)index;
  softness_source given = {LANES_OBJ_TENDON,
                           (int)index,
                           m->tendon_solref_lim + 2 * index,
                           m->tendon_solimp_lim + 5 * index,
                           m->tendon_margin[index],
                           m->tendon_invweight0[index]};
  return compile_limit(self, given, m->tendon_range + 2 * index, 0, limit);
}

//------------------------------------------- actuators -------------------------------------------

static shoal_status add_actuator(compiler* self, size_t index) {
  const lanes_source* m = self->source;
  int id = (int)index;
  int target = m->actuator_trnid[2 * index];
  bool is_on_tendon = m->actuator_trntype[index] == LANES_TRN_TENDON;
  if (!is_on_tendon &&
      (m->actuator_trntype[index] != LANES_TRN_JOINT || m->jnt_type[target] == LANES_JNT_FREE)) {
    return shoal_lanes_refuse(self, "a transmission other than a hinge, a slide or a tendon",
                              LANES_OBJ_ACTUATOR, id);
  }
  int bias = m->actuator_biastype[index];
  if (bias != LANES_BIAS_NONE && bias != LANES_BIAS_AFFINE) {
    return shoal_lanes_refuse(self, "a bias that is not affine", LANES_OBJ_ACTUATOR, id);
  }

  size_t first = index * (size_t)m->actuator_prms;
  bool is_clamped = m->clamps_controls && m->actuator_ctrllimited[index];
  lanes_actuator* actuator = &self->model->actuators[index];
  *actuator = (lanes_actuator){
      is_on_tendon, is_on_tendon ? target : m->jnt_dofadr[target],
      number(m->actuator_gainprm[first]),
      .control = range_at(is_clamped, m->actuator_ctrlrange, id),
      .force = range_at(m->actuator_forcelimited[index], m->actuator_forcerange, id)};
  for (size_t i = 0; bias && i < 3; i++) actuator->bias[i] = number(m->actuator_biasprm[first + i]);
  self->model->has_servos |= bias == LANES_BIAS_AFFINE;
  return SHOAL_OK;
}

shoal_status shoal_lanes_compile_forces(compiler* self) {
  const lanes_source* m = self->source;
  shoal_status status = SHOAL_OK;
  for (size_t i = 0; !status && i < (size_t)m->njnt; i++) status = add_joint_limit(self, i);
  for (size_t i = 0; !status && i < (size_t)m->ntendon; i++) status = add_tendon(self, i);
  for (size_t i = 0; !status && i < (size_t)m->nu; i++) status = add_actuator(self, i);
  return status;
}
