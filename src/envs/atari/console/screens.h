// The two screens that frames take turns to draw on, painted only when someone looks.
//
// ALE never clears a screen, so a short frame shows the remains of an older one. A frame that
// nobody asked for is therefore kept as a film, the TIA's state and log, until a later frame has
// covered all of it. If that does not happen in time, the film is painted after all.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_SCREENS_H_
#define SHOAL_ENVS_ATARI_CONSOLE_SCREENS_H_

#include "envs/atari/console/tia.h"

enum {
  ATARI_MAX_INSTRUCTIONS = 25000,  // in one frame
  ATARI_MAX_ACCESSES = 8 * ATARI_MAX_INSTRUCTIONS,
};

typedef struct atari_film {
  atari_tia start;
  atari_access* end;
  atari_access log[ATARI_MAX_ACCESSES];  // few of its pages are ever touched
} atari_film;

// One thread's work space. Between calls on an env, it holds nothing that matters.
typedef struct atari_screens {
  atari_beam beam;
  const atari_tia_chip* chip;
  const atari_picture* picture;
  uint8_t* pixels;                         // both screens, of palette indices
  uint8_t changed_rows[ATARI_MAX_HEIGHT];  // on either, since shoal_screens_attach

  atari_film* rolling;
  const atari_access* replayed;  // how far the rolling film has been
  atari_film* unpainted[2];
  atari_film films[3];
} atari_screens;

// Starts work on one env's screens.
void shoal_screens_attach(atari_screens* screens, const atari_tia_chip* chip,
                          const atari_picture* picture, uint8_t* pixels);

// Starts filming on screen `index`, and returns where the log goes. `is_wanted` is only a hint.
atari_access* shoal_screens_roll(atari_screens* screens, int index, const atari_tia* tia,
                                 bool is_wanted);

// Returns the collision latches, given the log so far.
static inline unsigned shoal_screens_collisions(atari_screens* screens, const atari_access* end) {
  screens->chip->replay(&screens->beam, screens->replayed, end);
  screens->replayed = end;
  return screens->beam.tia.collisions;
}

// Stops filming, and updates the TIA.
void shoal_screens_cut(atari_screens* screens, int index, atari_access* end, atari_tia* tia);

// Returns a screen, painted. Both must be looked at before the env's state is left.
uint8_t* shoal_screens_look(atari_screens* screens, int index);

// Makes both screens black.
void shoal_screens_clear(atari_screens* screens);

#endif  // SHOAL_ENVS_ATARI_CONSOLE_SCREENS_H_
