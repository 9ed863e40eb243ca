// An XLA handler that does nothing. No env stepped through a custom call can be faster.

#include "xla/abi.h"

xla_error* empty_handler(xla_frame* frame) {
  xla_extension* question = frame->header.extensions;
  if (question && question->type == XLA_METADATA_EXTENSION) {
    int minor = frame->api ? frame->api->version.minor : XLA_OLDEST_MINOR_VERSION;
    ((xla_metadata_extension*)question)->metadata->version =
        (xla_version){{sizeof(xla_version)}, XLA_MAJOR_VERSION, minor};
  }
  return NULL;
}
