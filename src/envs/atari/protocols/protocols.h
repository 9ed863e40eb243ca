// The protocols: the five ways in which a game becomes an env.
//
// Libraries share ALE's games, but differ in what they wrap around them: frameskip, max-pooling,
// no-op and FIRE resets, life loss, reward clipping and frame stacking. A protocol reproduces one
// library's choices, down to its random draws. Each is a shoal_env of its own, with that library's
// option names and info keys, built from model.h and common.h. docs/envs/atari.md compares them.

#ifndef SHOAL_ENVS_ATARI_PROTOCOLS_PROTOCOLS_H_
#define SHOAL_ENVS_ATARI_PROTOCOLS_PROTOCOLS_H_

#include "shoal/env.h"

extern const shoal_env shoal_atari_plain;      // ale-py's AtariEnv
extern const shoal_env shoal_atari_envpool;    // EnvPool's
extern const shoal_env shoal_atari_gymnasium;  // AtariPreprocessing and FrameStackObservation
extern const shoal_env shoal_atari_vector;     // ale-py's AtariVectorEnv
extern const shoal_env shoal_atari_sb3;        // Stable-Baselines3's AtariWrapper

#endif  // SHOAL_ENVS_ATARI_PROTOCOLS_PROTOCOLS_H_
