// The guard's error and warning handlers.

#include "physics/libmujoco/guard.h"

#include <setjmp.h>
#include <string.h>

#include "physics/libmujoco/callbacks.h"

typedef struct guard {
  jmp_buf exit;  // where an error jumps to
  shoal_error* cause;
  bool has_cause;      // there has been an error or a warning
  bool is_allocating;  // inside shoal_mujoco_guard_alloc
  bool out_of_memory;
} guard;

static _Thread_local guard* current;  // NULL outside a guard

//------------------------------------------- messages --------------------------------------------

// The leading members of MuJoCo's mjLogMessage.
typedef struct log_message {
  int level;
  int topic;
  char subject[1024];
} log_message;

enum { WARNING_LEVEL = 2, ERROR_LEVEL = 3 };

// Records a message. Only the first is kept, because later ones follow from it.
static void on_warning(const char* text) {
  if (!current->has_cause) shoal_fail(current->cause, SHOAL_OK, "MuJoCo says: %.480s", text);
  current->has_cause = true;
}

static void on_error(const char* text) {
  on_warning(text);

  // A longjmp out of mju_malloc would leak what its caller has allocated so far. If we return, the
  // caller gets NULL, frees that memory, and raises an error of its own.
  if (current->is_allocating && strcmp(text, "Could not allocate memory") == 0) {
    current->out_of_memory = true;
    return;
  }
  longjmp(current->exit, 1);
}

static void on_message(const log_message* message) {
  if (message->level == WARNING_LEVEL) on_warning(message->subject);
  if (message->level >= ERROR_LEVEL) on_error(message->subject);
}

void shoal_mujoco_fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!current->has_cause)
    (void)vsnprintf(current->cause->message, sizeof current->cause->message, format, arguments);
  va_end(arguments);
  current->has_cause = true;
  longjmp(current->exit, 1);
}

void shoal_mujoco_fail_if_warned(void) {
  if (current->has_cause) longjmp(current->exit, 1);
}

bool shoal_mujoco_clear_warnings(void) {
  bool had_cause = current->has_cause;
  current->has_cause = false;
  return had_cause;
}

// Exchanges this thread's MuJoCo handlers with `handlers`, so that a second call restores them.
static void swap_handlers(const mj_binding* mj, void* handlers[2]) {
  if (mj->swap_log_handler) handlers[0] = mj->swap_log_handler(handlers[0]);
  for (int i = 0; !mj->swap_log_handler && i < 2; i++) {
    void* old = mj->get_handlers[i]();
    mj->set_handlers[i](handlers[i]);
    handlers[i] = old;
  }
}

//--------------------------------------------- guard ---------------------------------------------

// Runs `work` until it returns or an error jumps back here.
static void run_until_exit(const mj_binding* mj, void (*work)(void* context), void* context) {
  if (setjmp(current->exit)) return;
  if (__atomic_load_n(mj->callbacks.contactfilter, __ATOMIC_ACQUIRE)) {
    shoal_mujoco_fail("mjcb_contactfilter is set, and would change this env's physics");
  }
  work(context);
}

static shoal_status run_guarded(const mj_binding* mj, void (*work)(void* context), void* context,
                                bool is_allocating, shoal_error* cause) {
  guard own;
  own.cause = cause;
  own.has_cause = own.out_of_memory = false;
  own.is_allocating = is_allocating;
  void* handlers[] = {mj->swap_log_handler ? (void*)on_message : (void*)on_error,
                      (void*)on_warning};
  current = &own;
  swap_handlers(mj, handlers);
  shoal_mujoco_skip_callbacks(&mj->callbacks);
  run_until_exit(mj, work, context);
  shoal_mujoco_resume_callbacks();
  swap_handlers(mj, handlers);
  current = NULL;
  if (own.out_of_memory) return SHOAL_NO_MEMORY;
  return own.has_cause ? SHOAL_BAD_STATE : SHOAL_OK;
}

bool shoal_mujoco_guard(const mj_binding* mj, void (*work)(void* context), void* context,
                        shoal_error* cause) {
  return !run_guarded(mj, work, context, false, cause);
}

shoal_status shoal_mujoco_guard_alloc(const mj_binding* mj, void (*work)(void* context),
                                      void* context, shoal_error* cause) {
  return run_guarded(mj, work, context, true, cause);
}
