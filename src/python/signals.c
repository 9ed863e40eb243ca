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
  bool has_raised = PyErr_CheckSignals() < 0;
  PyGILState_Release(state);
  return has_raised;
}

PyThreadState* shoal_py_enter_engine(void) {
  if (PyThread_get_thread_ident() == main_thread) shoal_interrupts_watch(has_handler_raised);
  return PyEval_SaveThread();
}

void shoal_py_leave_engine(PyThreadState* thread) {
  shoal_interrupts_watch(NULL);
  PyEval_RestoreThread(thread);
}
