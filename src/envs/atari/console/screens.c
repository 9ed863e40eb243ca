#include "envs/atari/console/screens.h"

static size_t screen_bytes(const atari_screens* screens) {
  return (size_t)screens->picture->height * ATARI_WIDTH;
}

static uint8_t* screen_at(const atari_screens* screens, int index) {
  return screens->pixels + (size_t)index * screen_bytes(screens);
}

static void aim(atari_screens* screens, const atari_tia* tia, uint8_t* screen, int32_t spill_from) {
  atari_beam* beam = &screens->beam;
  beam->tia = *tia;
  beam->picture = screens->picture;
  beam->screen = screen;
  beam->changed_rows = screens->changed_rows;
  beam->spill_from = spill_from;
  screens->chip->begin(beam);
}

static void paint_film(atari_screens* screens, int index, const atari_film* film,
                       int32_t spill_from) {
  aim(screens, &film->start, screen_at(screens, index), spill_from);
  screens->chip->replay(&screens->beam, film->log, film->end);
  screens->chip->finish(&screens->beam);
}

void shoal_screens_attach(atari_screens* screens, const atari_tia_chip* chip,
                          const atari_picture* picture, uint8_t* pixels) {
  screens->chip = chip;
  screens->picture = picture;
  screens->pixels = pixels;
  screens->unpainted[0] = screens->unpainted[1] = NULL;
  memset(screens->changed_rows, 0, sizeof screens->changed_rows);
}

atari_access* shoal_screens_roll(atari_screens* screens, int index, const atari_tia* tia,
                                 bool is_wanted) {
  atari_film* film = screens->films;
  while (film == screens->unpainted[0] || film == screens->unpainted[1]) film++;
  film->start = *tia;
  screens->rolling = film;
  screens->replayed = film->log;
  aim(screens, tia, is_wanted ? screen_at(screens, index) : NULL, INT32_MAX);
  return film->log;
}

void shoal_screens_cut(atari_screens* screens, int index, atari_access* end, atari_tia* tia) {
  atari_film* film = screens->rolling;
  film->end = end;
  screens->chip->replay(&screens->beam, screens->replayed, end);
  screens->chip->finish(&screens->beam);
  *tia = screens->beam.tia;

  bool began_at_top =
      film->start.drawn == atari_picture_start(screens->picture) && !film->start.starts_at_line_0;
  if (began_at_top && tia->drawn == atari_picture_end(screens->picture)) {
    screens->unpainted[index] = screens->beam.screen ? NULL : film;
  } else if (tia->drawn != film->start.drawn) {
    // this goes on top of what was there, and may have stopped in the middle of a line
    shoal_screens_look(screens, index);
    paint_film(screens, index, film, tia->drawn / ATARI_LINE_CLOCKS * ATARI_LINE_CLOCKS);
  }
}

uint8_t* shoal_screens_look(atari_screens* screens, int index) {
  if (screens->unpainted[index]) paint_film(screens, index, screens->unpainted[index], INT32_MAX);
  screens->unpainted[index] = NULL;
  return screen_at(screens, index);
}

void shoal_screens_clear(atari_screens* screens) {
  screens->unpainted[0] = screens->unpainted[1] = NULL;
  memset(screens->pixels, 0, 2 * screen_bytes(screens));
  memset(screens->changed_rows, 1, sizeof screens->changed_rows);
}
