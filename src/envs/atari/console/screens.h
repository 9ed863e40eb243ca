// The two frame buffers that frames draw on alternately, with lazy rendering.
//
// Most frames are skipped, so a frame whose pixels are not needed is replayed only for its
// collisions. It cannot simply be dropped: ALE never clears a screen, so a short frame shows the
// remains of an older one. Its frame log, which is the TIA's starting state and the accesses, is
// therefore kept until a later frame covers the whole screen. If the screen is read or partly drawn
// on before then, the log is painted after all.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_SCREENS_H_
#define SHOAL_ENVS_ATARI_CONSOLE_SCREENS_H_

#include "envs/atari/console/tia.h"

enum {
  ATARI_MAX_INSTRUCTIONS = 25000,  // in one frame, after which it is suspended
  ATARI_MAX_ACCESSES = 8 * ATARI_MAX_INSTRUCTIONS,
};

// Everything that is needed to paint one frame later.
typedef struct atari_frame_log {
  atari_tia start;
  atari_access* end;                     // one past the last logged access
  atari_access log[ATARI_MAX_ACCESSES];  // sized for the worst case; few pages are ever touched
} atari_frame_log;

// One thread's scratch space for rendering. It keeps no state between calls on an env.
typedef struct atari_screens {
  atari_beam beam;
  const atari_tia_chip* chip;
  const atari_picture* picture;
  uint8_t* pixels;                         // the env's two screens, as palette indices
  uint8_t changed_rows[ATARI_MAX_HEIGHT];  // 1 if changed on either screen since attaching

  atari_frame_log* recording;     // the log of the frame being run
  const atari_access* replayed;   // the first access in it that has not been replayed
  atari_frame_log* unpainted[2];  // by screen: the log that is still to be painted, or NULL
  atari_frame_log frame_logs[3];  // storage for those three
} atari_screens;

// Points the scratch space at one env's two screens.
void shoal_screens_attach(atari_screens* screens, const atari_tia_chip* chip,
                          const atari_picture* picture, uint8_t* pixels);

// Starts a frame on screen `index`, and returns the start of its log. `needs_pixels` is only a
// hint, to paint during the first replay.
atari_access* shoal_screens_begin_frame(atari_screens* screens, int index, const atari_tia* tia,
                                        bool needs_pixels);

// Replays the log up to `end`, and returns the collision latches.
static inline unsigned shoal_screens_collisions(atari_screens* screens, const atari_access* end) {
  screens->chip->replay(&screens->beam, screens->replayed, end);
  screens->replayed = end;
  return screens->beam.tia.collisions;
}

// Ends the frame whose log stops at `end`, and writes the TIA's final state to `tia`.
void shoal_screens_end_frame(atari_screens* screens, int index, atari_access* end, atari_tia* tia);

// Returns a screen, after painting any pending log. Call it for both screens before leaving an env,
// since the logs are not part of its state.
uint8_t* shoal_screens_get(atari_screens* screens, int index);

// Makes both screens black.
void shoal_screens_clear(atari_screens* screens);

#endif  // SHOAL_ENVS_ATARI_CONSOLE_SCREENS_H_
