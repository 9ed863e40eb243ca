// Keeps what happens in our calls of MuJoCo apart from the rest of the process.
//
// Left alone, MuJoCo would exit on an error, log to a file, and run the user's global callbacks on
// our data.

#ifndef SHOAL_PHYSICS_LIBMUJOCO_GUARD_H_
#define SHOAL_PHYSICS_LIBMUJOCO_GUARD_H_

#include "physics/libmujoco/binding.h"

// Runs `work` on this thread. Returns false, with the cause, if MuJoCo had an error or a warning.
// Any mjData in use must then be reset, also because it gives each warning only once.
bool shoal_mujoco_guard(const mj_binding* mj, void (*work)(void* context), void* context,
                        shoal_error* cause);

// The same, for work that only makes models and data. If memory runs out, the status says so, and
// nothing that was half made is left.
shoal_status shoal_mujoco_guard_making(const mj_binding* mj, void (*work)(void* context),
                                       void* context, shoal_error* cause);

// The rest are for `work` to call.

// Ends it, as an error would.
__attribute__((noreturn, format(printf, 1, 2))) void shoal_mujoco_give_up(const char* format, ...);

// Ends it if there has been a warning.
void shoal_mujoco_heed_warnings(void);

// Returns whether there has been a warning, and forgets it.
bool shoal_mujoco_forgive_warnings(void);

#endif  // SHOAL_PHYSICS_LIBMUJOCO_GUARD_H_
