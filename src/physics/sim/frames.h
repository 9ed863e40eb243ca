// Drawing an env: its state becomes a scene (render/scene.h), and the renderer draws that.
//
// The poses come from the installed MuJoCo's kinematics, whatever the env's physics. They take a
// few microseconds, so a frame follows from the saved state alone and no pose is kept.

#ifndef SHOAL_PHYSICS_SIM_FRAMES_H_
#define SHOAL_PHYSICS_SIM_FRAMES_H_

#include "physics/sim/scenery.h"

// One thread's scene and renderer.
typedef struct sim_canvas sim_canvas;

// Returns NULL if memory ran out.
sim_canvas* shoal_sim_open_canvas(const sim_scenery* scenery);
void shoal_sim_close_canvas(sim_canvas* self);

#endif  // SHOAL_PHYSICS_SIM_FRAMES_H_
