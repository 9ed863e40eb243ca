#include "physics/libmujoco/guard.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <string.h>

typedef struct guard {
  jmp_buf exit;
  shoal_error* cause;
  bool has_cause;
  bool is_making;
  bool ran_out;
} guard;

static _Thread_local guard* current;

//------------------------------------------- messages --------------------------------------------

// How mjLogMessage begins.
typedef struct log_message {
  int level;
  int topic;
  char subject[1024];
} log_message;

enum { WARNING_LEVEL = 2, ERROR_LEVEL = 3 };

// The first message is the cause of any others.
static void on_warning(const char* text) {
  if (!current->has_cause) shoal_fail(current->cause, SHOAL_OK, "MuJoCo says: %.480s", text);
  current->has_cause = true;
}

static void on_error(const char* text) {
  on_warning(text);

  // Leaving from inside mju_malloc would lose what its caller has got so far. Given NULL, the
  // caller frees that, and reports an error of its own.
  if (current->is_making && strcmp(text, "Could not allocate memory") == 0) {
    current->ran_out = true;
    return;
  }
  longjmp(current->exit, 1);
}

static void on_message(const log_message* message) {
  if (message->level == WARNING_LEVEL) on_warning(message->subject);
  if (message->level >= ERROR_LEVEL) on_error(message->subject);
}

void shoal_mujoco_give_up(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!current->has_cause)
    (void)vsnprintf(current->cause->message, sizeof current->cause->message, format, arguments);
  va_end(arguments);
  current->has_cause = true;
  longjmp(current->exit, 1);
}

void shoal_mujoco_heed_warnings(void) {
  if (current->has_cause) longjmp(current->exit, 1);
}

bool shoal_mujoco_forgive_warnings(void) {
  bool had_cause = current->has_cause;
  current->has_cause = false;
  return had_cause;
}

// Puts these handlers in the place of this thread's, and returns those in them.
static void swap_handlers(const mj_binding* mj, void* handlers[2]) {
  if (mj->swap_log_handler) handlers[0] = mj->swap_log_handler(handlers[0]);
  for (int i = 0; !mj->swap_log_handler && i < 2; i++) {
    void* old = mj->get_handlers[i]();
    mj->set_handlers[i](handlers[i]);
    handlers[i] = old;
  }
}

//------------------------------------------- callbacks -------------------------------------------

// Each of these stands in for the user's, and calls it for every simulation but ours. Python sets a
// clock whenever it makes an mjData, and reading that would cost up to a seventh of a step.
static _Atomic(void*) users[MUJOCO_NUM_CALLBACKS];

typedef void callback(const mj_model* model, mj_data* data);

static double read_clock(void) {
  return current ? 0 : ((double (*)(void))atomic_load(&users[MUJOCO_CLOCK]))();
}

static void control(const mj_model* model, mj_data* data) {
  if (!current) ((callback*)atomic_load(&users[MUJOCO_CONTROL]))(model, data);
}

static void passive(const mj_model* model, mj_data* data) {
  if (!current) ((callback*)atomic_load(&users[MUJOCO_PASSIVE]))(model, data);
}

static void screen_callbacks(const mj_binding* mj) {
  void* const own[] = {[MUJOCO_CLOCK] = (void*)read_clock,
                       [MUJOCO_CONTROL] = (void*)control,
                       [MUJOCO_PASSIVE] = (void*)passive};
  for (int i = 0; i < MUJOCO_CONTACT_FILTER; i++) {
    void* found = __atomic_load_n(mj->callbacks[i], __ATOMIC_ACQUIRE);
    if (!found || found == own[i]) continue;
    atomic_store(&users[i], found);
    __atomic_compare_exchange_n(mj->callbacks[i], &found, own[i], false, __ATOMIC_ACQ_REL,
                                __ATOMIC_ACQUIRE);
  }

  // this one takes the place of MuJoCo's own rule, and so cannot be made to do nothing
  if (__atomic_load_n(mj->callbacks[MUJOCO_CONTACT_FILTER], __ATOMIC_ACQUIRE)) {
    shoal_mujoco_give_up("mjcb_contactfilter is set, and would change this env's physics");
  }
}

//--------------------------------------------- guard ---------------------------------------------

static void run_until_exit(const mj_binding* mj, void (*work)(void* context), void* context) {
  if (setjmp(current->exit)) return;
  screen_callbacks(mj);
  work(context);
}

static shoal_status run_guarded(const mj_binding* mj, void (*work)(void* context), void* context,
                                bool is_making, shoal_error* cause) {
  guard own;
  own.cause = cause;
  own.has_cause = own.ran_out = false;
  own.is_making = is_making;
  void* handlers[] = {mj->swap_log_handler ? (void*)on_message : (void*)on_error,
                      (void*)on_warning};
  current = &own;
  swap_handlers(mj, handlers);
  run_until_exit(mj, work, context);
  swap_handlers(mj, handlers);
  current = NULL;
  if (own.ran_out) return SHOAL_NO_MEMORY;
  return own.has_cause ? SHOAL_BAD_STATE : SHOAL_OK;
}

bool shoal_mujoco_guard(const mj_binding* mj, void (*work)(void* context), void* context,
                        shoal_error* cause) {
  return !run_guarded(mj, work, context, false, cause);
}

shoal_status shoal_mujoco_guard_making(const mj_binding* mj, void (*work)(void* context),
                                       void* context, shoal_error* cause) {
  return run_guarded(mj, work, context, true, cause);
}
