// Releasing the GIL for an engine call, and running Python's signal handlers during one.

#include "python/binding.h"

#include <pthread.h>

#include "base/interrupts.h"

// The only thread on which Python runs signal handlers. The GIL guards it.
static unsigned long main_thread;

static void note_main_thread(void) {
  main_thread = PyThread_get_thread_ident();
}

static int watch_main_thread(void* Py_UNUSED(nothing)) {
  note_main_thread();
  pthread_atfork(NULL, NULL, note_main_thread);  // in a child, the thread that forked is main
  return 0;
}

// The limited API cannot name the main thread, but it runs pending calls there.
void shoal_py_find_main_thread(void) {
  Py_AddPendingCall(watch_main_thread, NULL);
}

// Runs pending signal handlers. An exception stays set until the engine call has returned.
static bool has_handler_raised(void) {
  PyGILState_STATE state = PyGILState_Ensure();
  bool has_raised = PyErr_Occurred() || PyErr_CheckSignals() < 0;
  PyGILState_Release(state);
  return has_raised;
}

static _Thread_local int engine_depth;  // a callback or a signal handler may call the engine again

bool shoal_py_is_in_engine(void) {
  return engine_depth > 0;
}

shoal_py_engine_call shoal_py_enter_engine(void) {
  engine_depth++;
  bool is_main = PyThread_get_thread_ident() == main_thread;
  shoal_interrupt_check* outer = shoal_interrupts_watch(is_main ? has_handler_raised : NULL);
  return (shoal_py_engine_call){PyEval_SaveThread(), outer};
}

void shoal_py_leave_engine(shoal_py_engine_call call) {
  engine_depth--;
  shoal_interrupts_watch(call.outer_check);
  PyEval_RestoreThread(call.thread);
}
