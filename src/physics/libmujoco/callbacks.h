// Proxies for MuJoCo's global callbacks, which keep the user's own out of Shoal's simulations.
//
// MuJoCo runs each mjcb_ function for every model in the process. One that was set from Python also
// takes the GIL, and raises for a model that Python did not make. So a proxy takes the place of
// each that is set. On a thread that skips callbacks it does what MuJoCo does with none, and
// elsewhere it calls the user's. That also saves time: MuJoCo's Python package sets mjcb_time
// whenever it makes an mjData, and reading that clock would cost up to a seventh of a step.

#ifndef SHOAL_PHYSICS_LIBMUJOCO_CALLBACKS_H_
#define SHOAL_PHYSICS_LIBMUJOCO_CALLBACKS_H_

#include "physics/libmujoco/binding.h"

// Skips the user's callbacks on this thread, until the matching shoal_mujoco_resume_callbacks.
// Pairs may nest. mjcb_contactfilter is not skipped: it replaces MuJoCo's own filtering, so no
// proxy for it could be a no-op.
void shoal_mujoco_skip_callbacks(const mj_callbacks* globals);
void shoal_mujoco_resume_callbacks(void);

#endif  // SHOAL_PHYSICS_LIBMUJOCO_CALLBACKS_H_
