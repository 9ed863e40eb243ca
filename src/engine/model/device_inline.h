// For the engine's code that a GPU's kernels share. There, every call must be direct and inlined,
// so that the batch's constants reach it and its arrays stay in registers.

#ifndef SHOAL_ENGINE_MODEL_DEVICE_INLINE_H_
#define SHOAL_ENGINE_MODEL_DEVICE_INLINE_H_

#ifdef __CUDACC__
#define SHOAL_DEVICE_INLINE static __forceinline__
#define SHOAL_DISPATCH(table, function) function
#define SHOAL_DISPATCH_ENV(env, function) ::function
#else
#define SHOAL_DEVICE_INLINE static inline
#define SHOAL_DISPATCH(table, function) (table)->function
#define SHOAL_DISPATCH_ENV(env, function) (env)->function
#endif

#endif  // SHOAL_ENGINE_MODEL_DEVICE_INLINE_H_
