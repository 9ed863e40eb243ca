// The four ways in which a game becomes an env. docs/atari.md sets them side by side.

#ifndef SHOAL_ENVS_ATARI_PROTOCOLS_PROTOCOLS_H_
#define SHOAL_ENVS_ATARI_PROTOCOLS_PROTOCOLS_H_

#include "shoal/env.h"

extern const shoal_env shoal_atari_plain;      // ale-py's AtariEnv
extern const shoal_env shoal_atari_envpool;    // EnvPool's
extern const shoal_env shoal_atari_gymnasium;  // AtariPreprocessing and FrameStackObservation
extern const shoal_env shoal_atari_vector;     // ale-py's AtariVectorEnv

#endif  // SHOAL_ENVS_ATARI_PROTOCOLS_PROTOCOLS_H_
