#include "physics/libmujoco/callbacks.h"

#include <stdatomic.h>

static _Thread_local int skipping;  // the depth of this thread's pairs of skip and resume

// The user's callbacks, by name.
#define USER_MEMBER(name) _Atomic(void*) name;  // NOLINT(bugprone-macro-parentheses)
static struct { MUJOCO_PROXIED_CALLBACKS(USER_MEMBER) } user;

// Returns the user's callback, which has the type of its proxy.
#define USERS(name) ((__typeof__(&proxy_##name))atomic_load(&user.name))

static double proxy_time(void) {
  return skipping ? 0 : USERS(time)();
}

static void proxy_control(const mj_model* model, mj_data* data) {
  if (!skipping) USERS(control)(model, data);
}

static void proxy_passive(const mj_model* model, mj_data* data) {
  if (!skipping) USERS(passive)(model, data);
}

static void proxy_sensor(const mj_model* model, mj_data* data, int stage) {
  if (!skipping) USERS(sensor)(model, data, stage);
}

static double proxy_act_dyn(const mj_model* model, const mj_data* data, int actuator) {
  return skipping ? 0 : USERS(act_dyn)(model, data, actuator);
}

static double proxy_act_gain(const mj_model* model, const mj_data* data, int actuator) {
  return skipping ? 1 : USERS(act_gain)(model, data, actuator);
}

static double proxy_act_bias(const mj_model* model, const mj_data* data, int actuator) {
  return skipping ? 0 : USERS(act_bias)(model, data, actuator);
}

static void install(void** global, void* proxy, _Atomic(void*)* users) {
  void* found = __atomic_load_n(global, __ATOMIC_ACQUIRE);
  if (!found || found == proxy) return;
  atomic_store(users, found);
  __atomic_compare_exchange_n(global, &found, proxy, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

// The proxies are installed anew each time, as the user may set a callback at any moment.
void shoal_mujoco_skip_callbacks(const mj_callbacks* globals) {
#define INSTALL(name) install(globals->name, (void*)proxy_##name, &user.name);
  MUJOCO_PROXIED_CALLBACKS(INSTALL)
  skipping++;
}

void shoal_mujoco_resume_callbacks(void) {
  skipping--;
}
