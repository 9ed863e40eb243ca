// A try/catch around calls into MuJoCo, which isolates them from the rest of the process.
//
// By default MuJoCo exits the process on an error, logs warnings to a file, and runs the user's
// global callbacks on every simulation. A guard installs thread-local handlers while a function
// runs. An error leaves that function at once, by longjmp. A warning is recorded, and fails the
// guard when the function returns or calls shoal_mujoco_fail_if_warned. The user's callbacks are
// skipped meanwhile (callbacks.h), and still run for the user's own simulations.
//
// Because of the longjmp, guarded code must not hold a lock, or memory that only it can free.
// Guards do not nest.

#ifndef SHOAL_PHYSICS_LIBMUJOCO_GUARD_H_
#define SHOAL_PHYSICS_LIBMUJOCO_GUARD_H_

#include "physics/libmujoco/binding.h"

// Runs `work` on this thread. Returns false, with the first message in `cause`, after an error or a
// warning. Any mjData in use must then be reset: it may be half updated, and MuJoCo gives each
// warning only once per reset.
bool shoal_mujoco_guard(const mj_binding* mj, void (*work)(void* context), void* context,
                        shoal_error* cause);

// Like shoal_mujoco_guard, for work that only allocates models and mjData. If MuJoCo's allocator
// fails, it returns SHOAL_NO_MEMORY and leaks no half-built object.
shoal_status shoal_mujoco_guard_alloc(const mj_binding* mj, void (*work)(void* context),
                                      void* context, shoal_error* cause);

// The functions below may be called only inside a guard.

// Leaves the guarded function as a MuJoCo error does. An earlier warning is kept as the cause.
__attribute__((noreturn, format(printf, 1, 2))) void shoal_mujoco_fail(const char* format, ...);

// Leaves the guarded function if MuJoCo has given a warning.
void shoal_mujoco_fail_if_warned(void);

// Discards any recorded warning, so that it does not fail the guard. Returns whether there was one.
bool shoal_mujoco_clear_warnings(void);

#endif  // SHOAL_PHYSICS_LIBMUJOCO_GUARD_H_
