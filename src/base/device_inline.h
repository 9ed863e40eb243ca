// Macros for the code that is compiled both for the CPU and into a GPU's kernels.
//
// On the CPU the engine calls through tables of functions, to pick an instruction set and an env at
// run time. In a kernel every call must be direct and inlined, so that the batch's constants
// propagate and its arrays stay in registers.

#ifndef SHOAL_BASE_DEVICE_INLINE_H_
#define SHOAL_BASE_DEVICE_INLINE_H_

#ifdef __CUDACC__
#define SHOAL_DEVICE_INLINE static __forceinline__
#define SHOAL_ALWAYS_INLINE SHOAL_DEVICE_INLINE
#define SHOAL_DISPATCH(table, function) function
#define SHOAL_DISPATCH_ENV(env, function) ::function
#define SHOAL_UNROLL _Pragma("unroll")
#else
#define SHOAL_DEVICE_INLINE static inline
#define SHOAL_ALWAYS_INLINE __attribute__((always_inline)) static inline
#define SHOAL_DISPATCH(table, function) (table)->function
#define SHOAL_DISPATCH_ENV(env, function) (env)->function
#define SHOAL_UNROLL
#endif

#endif  // SHOAL_BASE_DEVICE_INLINE_H_
