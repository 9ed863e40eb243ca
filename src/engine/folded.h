// For the engine's code that a GPU's kernels share. There, every call must be direct and inlined,
// so that the batch's constants reach it and its arrays stay in registers.

#ifndef SHOAL_ENGINE_FOLDED_H_
#define SHOAL_ENGINE_FOLDED_H_

#ifdef __CUDACC__
#define SHOAL_FOLDED static __forceinline__
#define SHOAL_VIA(table, function) function
#define SHOAL_VIA_ENV(env, function) ::function
#else
#define SHOAL_FOLDED static inline
#define SHOAL_VIA(table, function) (table)->function
#define SHOAL_VIA_ENV(env, function) (env)->function
#endif

#endif  // SHOAL_ENGINE_FOLDED_H_
