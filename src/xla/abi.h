// The part of XLA's typed FFI that Shoal uses, declared here so that building needs no JAX.
//
// The FFI is how a compiled program makes a custom call. XLA calls a handler, a C function, with
// one xla_frame: the stage, the operand and result buffers, the attributes, and a table of the
// runtime's functions. The handler returns NULL, or an error made through that table. Each struct
// starts with its own size, which lets XLA append members, so some here declare only the prefix
// that we use.
//
// These layouts are the same in FFI 0.1 to 0.6. tests/xla/abi_check.c compares them with the
// header of the installed jaxlib, and so also gives XLA's name for each.

#ifndef SHOAL_XLA_ABI_H_
#define SHOAL_XLA_ABI_H_

#include <stddef.h>
#include <stdint.h>

enum {
  XLA_MAJOR_VERSION = 0,
  XLA_OLDEST_MINOR_VERSION = 1,
  XLA_NEWEST_MINOR_VERSION = 6,  // the newest whose header has been checked
};

// Values from XLA's enums: the types of extension, operand and attribute, the stages, a handler's
// traits, the error codes, and the dtypes.
enum { XLA_METADATA_EXTENSION = 1 };
enum { XLA_BUFFER_OPERAND = 1 };
enum { XLA_SCALAR_ATTRIBUTE = 3, XLA_TEXT_ATTRIBUTE = 4 };
enum { XLA_INSTANTIATE, XLA_PREPARE, XLA_INITIALIZE, XLA_EXECUTE };
enum { XLA_CAPTURABLE = 1 };
enum { XLA_INVALID_ARGUMENT = 3, XLA_FAILED_PRECONDITION = 9 };

enum {
  XLA_PRED = 1,
  XLA_S8 = 2,
  XLA_S16 = 3,
  XLA_S32 = 4,
  XLA_S64 = 5,
  XLA_U8 = 6,
  XLA_U16 = 7,
  XLA_U32 = 8,
  XLA_U64 = 9,
  XLA_F16 = 10,
  XLA_F32 = 11,
  XLA_F64 = 12,
  XLA_BF16 = 16,
};

typedef struct xla_error xla_error;

// A node in a struct's linked list of optional extras.
typedef struct xla_extension {
  size_t struct_size;
  int type;
  struct xla_extension* next;
} xla_extension;

// The first member of most structs.
typedef struct xla_header {
  size_t struct_size;
  xla_extension* extensions;
} xla_header;

typedef struct xla_version {
  xla_header header;
  int major;
  int minor;
} xla_version;

// What a handler reports about itself.
typedef struct xla_metadata {
  size_t struct_size;
  xla_version version;
  uint32_t traits;
} xla_metadata;

// A frame with this extension is no call, but a query for the handler's metadata.
typedef struct xla_metadata_extension {
  xla_extension base;
  xla_metadata* metadata;
} xla_metadata_extension;

// The arguments of xla_api's functions. A getter stores its result in the last member.
typedef struct xla_error_args {
  xla_header header;
  const char* message;
  int code;
} xla_error_args;

typedef struct xla_discard_args {
  xla_header header;
  xla_error* error;
} xla_discard_args;

typedef struct xla_stream_args {
  xla_header header;
  void* context;
  void* stream;
} xla_stream_args;

typedef struct xla_ordinal_args {
  xla_header header;
  void* context;
  int32_t ordinal;
} xla_ordinal_args;

// A string that is not NUL-terminated.
typedef struct xla_text {
  const char* data;
  size_t size;
} xla_text;

typedef struct xla_register_args {
  xla_header header;
  xla_text name;
  xla_text platform;
  void* stages[XLA_EXECUTE + 1];
  void* unused[4];  // room for the stage "record" of FFI 0.4, for later ones, and for the traits
} xla_register_args;

// A prefix of the runtime's function table. Its functions for state are left out, as they keep
// changing.
typedef struct xla_api {
  xla_header header;
  xla_version version;
  const void* internal;
  xla_error* (*create_error)(xla_error_args* args);
  void (*unused_1)(void);
  void (*discard_error)(xla_discard_args* args);
  xla_error* (*register_handler)(xla_register_args* args);
  xla_error* (*get_stream)(xla_stream_args* args);
  void (*unused_2[12])(void);
  xla_error* (*get_ordinal)(xla_ordinal_args* args);
} xla_api;

typedef struct xla_buffer {
  xla_header header;
  int dtype;
  void* data;
  int64_t rank;
  int64_t* dims;
} xla_buffer;

// A list of operands or of results. Each item of the kind XLA_BUFFER_OPERAND is an xla_buffer.
typedef struct xla_buffers {
  xla_header header;
  int64_t count;
  int* kinds;
  void** items;
} xla_buffers;

typedef struct xla_scalar {
  int dtype;
  void* value;
} xla_scalar;

// A list of named attributes. Each item is, by its kind, an xla_scalar, an xla_text or another
// type.
typedef struct xla_attributes {
  xla_header header;
  int64_t count;
  int* kinds;
  xla_text** names;
  void** items;
} xla_attributes;

// A prefix of a call frame, the one argument of a handler.
typedef struct xla_frame {
  xla_header header;
  const xla_api* api;
  void* context;
  int stage;
  xla_buffers operands;
  xla_buffers results;
  xla_attributes attributes;
} xla_frame;

#endif  // SHOAL_XLA_ABI_H_
