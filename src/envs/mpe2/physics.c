#include "envs/mpe2/physics.h"

#include "envs/mpe2/exponential.h"

static const double time_step = 0.1;
static const double damping = 0.25;
static const double stiffness = 100;
static const double softness = 0.001;  // the distance over which a contact's force fades by e

// The gap beyond which a contact is skipped. Its force there is under 2e-23.
static const double widest_gap = 0.05;

//-------------------------------------------- actions --------------------------------------------

static double clip(double strength) {
  return strength < 0 ? 0 : strength > 1 ? 1 : strength;
}

static double net_strength(double forward, double back, bool was_float32) {
  double net = clip(forward) - clip(back);
  return was_float32 ? (float)net : net;
}

// These two write an agent's message, and return its move.

static mpe2_vector act_continuously(const mpe2_world* world, int agent, const double* action,
                                    bool was_float32) {
  const mpe2_body* body = &world->model->bodies[agent];
  const double* said = body->is_fixed ? action : action + MPE2_MOVES;
  for (int i = 0; i < world->model->message_length; i++) {
    mpe2_message(world, agent)[i] = body->speaks ? clip(said[i]) : 0;
  }
  if (body->is_fixed) return (mpe2_vector){0, 0};
  return (mpe2_vector){net_strength(action[2], action[1], was_float32),
                       net_strength(action[4], action[3], was_float32)};
}

static mpe2_vector act_discretely(const mpe2_world* world, int agent, double action) {
  static const mpe2_vector moves[MPE2_MOVES] = {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}};
  const mpe2_body* body = &world->model->bodies[agent];
  int choice = action >= 0 && action < world->model->choices[agent] ? (int)action : 0;
  int word = body->is_fixed ? choice : choice / MPE2_MOVES;
  for (int i = 0; i < world->model->message_length; i++) {
    mpe2_message(world, agent)[i] = body->speaks && i == word;
  }
  return moves[body->is_fixed ? 0 : choice % MPE2_MOVES];
}

//-------------------------------------------- motion ---------------------------------------------

// Adds the forces between an agent and each later entity that it collides with.
static void add_contacts(const mpe2_world* world, int agent, mpe2_vector* forces) {
  const mpe2_model* model = world->model;
  for (int other = agent + 1; other < model->landmarks.end; other++) {
    if (!model->bodies[other].collides) continue;
    mpe2_vector apart = mpe2_minus(world->positions[agent], world->positions[other]);
    double touching = model->bodies[agent].size + model->bodies[other].size;
    if (mpe2_squared_length(apart) > (touching + widest_gap) * (touching + widest_gap)) continue;

    double distance = mpe2_length(apart);
    double depth = mpe2_softplus((touching - distance) / softness) * softness;
    mpe2_vector push = {stiffness * apart.x / distance * depth,
                        stiffness * apart.y / distance * depth};
    forces[agent] = (mpe2_vector){forces[agent].x + push.x, forces[agent].y + push.y};
    if (other < model->agents.end) forces[other] = mpe2_minus(forces[other], push);
  }
}

// Moves an agent by its old velocity, and then gives it the new one.
static void integrate(const mpe2_world* world, int agent, mpe2_vector force, double pace) {
  const mpe2_body* body = &world->model->bodies[agent];
  mpe2_vector velocity = world->velocities[agent];
  world->positions[agent].x += velocity.x * time_step;
  world->positions[agent].y += velocity.y * time_step;

  velocity.x = velocity.x * (1 - damping) + force.x / body->mass * time_step;
  velocity.y = velocity.y * (1 - damping) + force.y / body->mass * time_step;
  if (body->max_speed != 0) {
    double most = body->max_speed * pace;
    double speed = mpe2_length(velocity);
    if (speed > most)
      velocity = (mpe2_vector){velocity.x / speed * most, velocity.y / speed * most};
  }
  world->velocities[agent] = velocity;
}

void mpe2_advance(const mpe2_world* world, const double* actions, bool was_float32,
                  const double* paces) {
  const mpe2_model* model = world->model;
  int num_agents = model->agents.end;
  mpe2_vector forces[MPE2_MAX_AGENTS];
  for (int agent = 0; agent < num_agents; agent++, actions += model->action_width) {
    mpe2_vector move = model->is_continuous ? act_continuously(world, agent, actions, was_float32)
                                            : act_discretely(world, agent, *actions);
    double accel = model->bodies[agent].accel * paces[agent];
    forces[agent] = (mpe2_vector){move.x * accel, move.y * accel};
  }
  for (int agent = 0; agent < num_agents; agent++) {
    if (model->bodies[agent].collides) add_contacts(world, agent, forces);
  }
  for (int agent = 0; agent < num_agents; agent++) {
    if (!model->bodies[agent].is_fixed) integrate(world, agent, forces[agent], paces[agent]);
  }
}
