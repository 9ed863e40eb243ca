// The prologue of every driver function: one mutex, the counts, and injected failures.

#ifndef SHOAL_TESTS_STAND_IN_CALLS_H_
#define SHOAL_TESTS_STAND_IN_CALLS_H_

#include "cuda/stand_in/basics.h"
#include "cuda/stand_in/stand_in.h"

// The global mutex, which guards all of the stand-in, and is held while work runs.
extern pthread_mutex_t driver_mutex;

// Whether this thread's call is watched.
extern _Thread_local bool is_watched;

extern stand_in_counts counts;
extern size_t num_live;

// Locks, and returns the failure that this call is to have, if any.
CUresult begin_call(const char* name, const void* caller);
void end_call(const CUresult* result);

// Holds the mutex until the function returns. A call that frees or restores uses this form, and
// does its job even if `result` is a failure.
#define CALL()                                                 \
  __attribute__((cleanup(end_call), unused)) CUresult result = \
      begin_call(__func__, __builtin_return_address(0))

#define CALL_OR_FAIL() \
  CALL();              \
  if (result) return result

// The same for a control function of stand_in.h, which is never counted.
#define CONTROL() \
  __attribute__((cleanup(end_call), unused)) CUresult result = begin_call(__func__, NULL)

#endif  // SHOAL_TESTS_STAND_IN_CALLS_H_
