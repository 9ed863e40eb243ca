// A minimal substitute for the C standard headers. NVRTC has none, and gets this for each of them.

#ifndef SHOAL_CUDA_LIBC_H_
#define SHOAL_CUDA_LIBC_H_

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef unsigned long uintptr_t;

#define INT32_MAX 0x7fffffff
#define UINT32_MAX 0xffffffffU
#define INT64_MAX 0x7fffffffffffffffLL
#define UINT64_MAX 0xffffffffffffffffULL
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)

#define restrict __restrict__
#define _Static_assert static_assert
#define __extension__
#define __builtin_prefetch(...)

#endif  // SHOAL_CUDA_LIBC_H_
