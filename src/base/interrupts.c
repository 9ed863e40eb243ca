#include "base/interrupts.h"

#include "base/system.h"

enum { POLL_MS = 100 };  // how long Ctrl-C may go unnoticed; a shorter call is never cut short

static _Thread_local shoal_interrupt_check* installed;

shoal_interrupt_check* shoal_interrupts_watch(shoal_interrupt_check* check) {
  shoal_interrupt_check* previous = installed;
  installed = check;
  return previous;
}

int64_t shoal_interrupts_next_poll(void) {
  return installed ? shoal_deadline(POLL_MS) : SHOAL_NEVER;
}

bool shoal_interrupts_poll(void) {
  // whatever a handler calls installs a check of its own, or must do without
  shoal_interrupt_check* check = installed;
  installed = NULL;
  bool is_interrupted = check();
  installed = check;
  return is_interrupted;
}
