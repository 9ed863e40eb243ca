// An XLA handler that does nothing. No env stepped through a custom call can be faster.

#include "xla/frame.h"

static shoal_status do_nothing(const xla_frame* frame, shoal_error* error) {
  (void)frame;
  (void)error;
  return SHOAL_OK;
}

xla_error* empty_handler(xla_frame* frame) {
  return shoal_xla_serve(frame, do_nothing);
}
