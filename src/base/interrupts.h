// Polling for Ctrl-C during a long call.
//
// Python runs its signal handlers only on the main thread, and only when asked. So for the length
// of a call on that thread, the binding installs a function that runs them, and whatever waits or
// works for long polls it. Other threads, XLA and C programs install none, and never pause.

#ifndef SHOAL_BASE_INTERRUPTS_H_
#define SHOAL_BASE_INTERRUPTS_H_

#include <stdbool.h>
#include <stdint.h>

// Runs any pending signal handlers, and returns whether the call should end.
typedef bool shoal_interrupt_check(void);

// Installs this thread's check, or for NULL removes it. Returns the one that it had.
shoal_interrupt_check* shoal_interrupts_watch(shoal_interrupt_check* check);

// Returns when this thread should next poll, by shoal_now(), or SHOAL_NEVER if it has no check.
int64_t shoal_interrupts_next_poll(void);

// Runs this thread's check, which must be installed. A handler may run any code, even another call
// on the same pool, so hold no mutex.
bool shoal_interrupts_poll(void);

#endif  // SHOAL_BASE_INTERRUPTS_H_
