#include "xla/frame.h"

#include <string.h>

// Runtimes that pass no table accept only the oldest version. Newer ones drop old versions after a
// while, so echo theirs, but never claim one that has not been checked.
static void report_version(const xla_api* api, xla_metadata* metadata) {
  int minor = api ? api->version.minor : XLA_OLDEST_MINOR_VERSION;
  if (minor > XLA_NEWEST_MINOR_VERSION) minor = XLA_NEWEST_MINOR_VERSION;
  metadata->version = (xla_version){{sizeof(xla_version)}, XLA_MAJOR_VERSION, minor};
  metadata->traits = 0;  // a replayed command buffer would skip the call
}

xla_error* shoal_xla_serve(xla_frame* frame, shoal_xla_body* body) {
  // this question comes with no buffers, and sometimes with no way to report an error
  for (xla_extension* next = frame->header.extensions; next; next = next->next) {
    if (next->type == XLA_METADATA_EXTENSION) {
      report_version(frame->api, ((xla_metadata_extension*)next)->metadata);
      return NULL;
    }
  }

  shoal_error error;
  shoal_status status = body(frame, &error);
  if (!status) return NULL;
  int code = status == SHOAL_BAD_VALUE ? XLA_INVALID_ARGUMENT : XLA_FAILED_PRECONDITION;
  xla_error_args args = {{offsetof(xla_error_args, code) + sizeof code}, error.message, code};
  return frame->api->create_error(&args);
}

const xla_text* shoal_xla_text(const xla_frame* frame, const char* name) {
  const xla_attributes* attributes = &frame->attributes;
  for (int64_t i = 0; i < attributes->count; i++) {
    const xla_text* own = attributes->names[i];
    if (attributes->kinds[i] == XLA_TEXT_ATTRIBUTE && own->size == strlen(name) &&
        memcmp(own->data, name, own->size) == 0) {
      return attributes->items[i];
    }
  }
  return NULL;
}
