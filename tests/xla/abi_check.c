// Compiles only if xla/abi.h matches jaxlib's header. test_abi.py supplies the include path.

#include "xla/abi.h"
#include "xla/ffi/api/c_api.h"

#define SAME(ours, theirs) _Static_assert((size_t)(ours) == (size_t)(theirs), #ours " differs")
#define SAME_SIZE(ours, theirs) SAME(sizeof(ours), sizeof(theirs))
#define SAME_FIELD(ours, our_field, theirs, their_field)          \
  SAME(offsetof(ours, our_field), offsetof(theirs, their_field)); \
  SAME_SIZE(__typeof__(((ours*)0)->our_field), __typeof__(((theirs*)0)->their_field))
#define SAME_HEADER(ours, theirs)                            \
  SAME_FIELD(ours, header.struct_size, theirs, struct_size); \
  SAME_FIELD(ours, header.extensions, theirs, extension_start)

SAME(XLA_MAJOR_VERSION, XLA_FFI_API_MAJOR);
SAME(XLA_METADATA_EXTENSION, XLA_FFI_Extension_Metadata);
SAME(XLA_BUFFER_OPERAND, XLA_FFI_ArgType_BUFFER);
SAME(XLA_BUFFER_OPERAND, XLA_FFI_RetType_BUFFER);
SAME(XLA_INVALID_ARGUMENT, XLA_FFI_Error_Code_INVALID_ARGUMENT);
SAME(XLA_FAILED_PRECONDITION, XLA_FFI_Error_Code_FAILED_PRECONDITION);

#define SAME_DTYPE(name) SAME(XLA_##name, XLA_FFI_DataType_##name)
SAME_DTYPE(PRED);
SAME_DTYPE(S8);
SAME_DTYPE(S16);
SAME_DTYPE(S32);
SAME_DTYPE(S64);
SAME_DTYPE(U8);
SAME_DTYPE(U16);
SAME_DTYPE(U32);
SAME_DTYPE(U64);
SAME_DTYPE(F16);
SAME_DTYPE(BF16);
SAME_DTYPE(F32);
SAME_DTYPE(F64);

// This struct's own name has changed between versions.
typedef __typeof__(*((XLA_FFI_CallFrame*)0)->extension_start) their_extension;
SAME_FIELD(xla_extension, type, their_extension, type);
SAME_FIELD(xla_extension, next, their_extension, next);
SAME_FIELD(xla_metadata_extension, base, XLA_FFI_Metadata_Extension, extension_base);
SAME_FIELD(xla_metadata_extension, metadata, XLA_FFI_Metadata_Extension, metadata);

SAME_SIZE(xla_version, XLA_FFI_Api_Version);
SAME_HEADER(xla_version, XLA_FFI_Api_Version);
SAME_FIELD(xla_version, major, XLA_FFI_Api_Version, major_version);
SAME_FIELD(xla_version, minor, XLA_FFI_Api_Version, minor_version);
SAME_FIELD(xla_metadata, version, XLA_FFI_Metadata, api_version);
SAME_FIELD(xla_metadata, traits, XLA_FFI_Metadata, traits);

SAME_SIZE(xla_error_args, XLA_FFI_Error_Create_Args);
SAME_HEADER(xla_error_args, XLA_FFI_Error_Create_Args);
SAME_FIELD(xla_error_args, message, XLA_FFI_Error_Create_Args, message);
SAME_FIELD(xla_error_args, code, XLA_FFI_Error_Create_Args, errc);
SAME_FIELD(xla_api, version, XLA_FFI_Api, api_version);
SAME_FIELD(xla_api, create_error, XLA_FFI_Api, XLA_FFI_Error_Create);

SAME_FIELD(xla_buffer, dtype, XLA_FFI_Buffer, dtype);
SAME_FIELD(xla_buffer, data, XLA_FFI_Buffer, data);
SAME_FIELD(xla_buffer, rank, XLA_FFI_Buffer, rank);
SAME_FIELD(xla_buffer, dims, XLA_FFI_Buffer, dims);
SAME_SIZE(int, XLA_FFI_ArgType);
SAME_FIELD(xla_buffers, count, XLA_FFI_Args, size);
SAME_FIELD(xla_buffers, kinds, XLA_FFI_Args, types);
SAME_FIELD(xla_buffers, items, XLA_FFI_Args, args);
SAME_SIZE(int, XLA_FFI_RetType);
SAME_FIELD(xla_buffers, count, XLA_FFI_Rets, size);
SAME_FIELD(xla_buffers, kinds, XLA_FFI_Rets, types);
SAME_FIELD(xla_buffers, items, XLA_FFI_Rets, rets);

SAME_HEADER(xla_frame, XLA_FFI_CallFrame);
SAME_FIELD(xla_frame, api, XLA_FFI_CallFrame, api);
SAME_FIELD(xla_frame, operands, XLA_FFI_CallFrame, args);
SAME_FIELD(xla_frame, results, XLA_FFI_CallFrame, rets);
SAME_FIELD(xla_frame, attributes, XLA_FFI_CallFrame, attrs);

SAME(XLA_TEXT_ATTRIBUTE, XLA_FFI_AttrType_STRING);
SAME_SIZE(int, XLA_FFI_AttrType);
SAME_FIELD(xla_attributes, count, XLA_FFI_Attrs, size);
SAME_FIELD(xla_attributes, kinds, XLA_FFI_Attrs, types);
SAME_FIELD(xla_attributes, names, XLA_FFI_Attrs, names);
SAME_FIELD(xla_attributes, items, XLA_FFI_Attrs, attrs);
SAME_FIELD(xla_text, data, XLA_FFI_ByteSpan, ptr);
SAME_FIELD(xla_text, size, XLA_FFI_ByteSpan, len);
SAME(XLA_SCALAR_ATTRIBUTE, XLA_FFI_AttrType_SCALAR);
SAME_FIELD(xla_scalar, dtype, XLA_FFI_Scalar, dtype);
SAME_FIELD(xla_scalar, value, XLA_FFI_Scalar, value);

SAME(XLA_INSTANTIATE, XLA_FFI_ExecutionStage_INSTANTIATE);
SAME(XLA_PREPARE, XLA_FFI_ExecutionStage_PREPARE);
SAME(XLA_INITIALIZE, XLA_FFI_ExecutionStage_INITIALIZE);
SAME(XLA_EXECUTE, XLA_FFI_ExecutionStage_EXECUTE);
SAME(XLA_CAPTURABLE, XLA_FFI_HANDLER_TRAITS_COMMAND_BUFFER_COMPATIBLE);
SAME_FIELD(xla_frame, context, XLA_FFI_CallFrame, ctx);
SAME_FIELD(xla_frame, stage, XLA_FFI_CallFrame, stage);

SAME_FIELD(xla_api, discard_error, XLA_FFI_Api, XLA_FFI_Error_Destroy);
SAME_SIZE(xla_discard_args, XLA_FFI_Error_Destroy_Args);
SAME_FIELD(xla_discard_args, error, XLA_FFI_Error_Destroy_Args, error);
SAME_FIELD(xla_api, get_stream, XLA_FFI_Api, XLA_FFI_Stream_Get);
SAME_SIZE(xla_stream_args, XLA_FFI_Stream_Get_Args);
SAME_FIELD(xla_stream_args, context, XLA_FFI_Stream_Get_Args, ctx);
SAME_FIELD(xla_stream_args, stream, XLA_FFI_Stream_Get_Args, stream);
SAME_FIELD(xla_api, get_ordinal, XLA_FFI_Api, XLA_FFI_DeviceOrdinal_Get);
SAME_SIZE(xla_ordinal_args, XLA_FFI_DeviceOrdinal_Get_Args);
SAME_FIELD(xla_ordinal_args, context, XLA_FFI_DeviceOrdinal_Get_Args, ctx);
SAME_FIELD(xla_ordinal_args, ordinal, XLA_FFI_DeviceOrdinal_Get_Args, device_ordinal);

SAME_FIELD(xla_api, register_handler, XLA_FFI_Api, XLA_FFI_Handler_Register);
SAME_HEADER(xla_register_args, XLA_FFI_Handler_Register_Args);
SAME_FIELD(xla_register_args, name, XLA_FFI_Handler_Register_Args, name);
SAME_FIELD(xla_register_args, platform, XLA_FFI_Handler_Register_Args, platform);
#define SAME_STAGE(ours, theirs) \
  SAME_FIELD(xla_register_args, stages[ours], XLA_FFI_Handler_Register_Args, bundle.theirs)
SAME_STAGE(XLA_INSTANTIATE, instantiate);
SAME_STAGE(XLA_PREPARE, prepare);
SAME_STAGE(XLA_INITIALIZE, initialize);
SAME_STAGE(XLA_EXECUTE, execute);
_Static_assert(sizeof(xla_register_args) >= sizeof(XLA_FFI_Handler_Register_Args), "too small");
