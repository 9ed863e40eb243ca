#include "envs/atari/console/screens.h"

static size_t screen_bytes(const atari_screens* screens) {
  return (size_t)screens->picture->height * ATARI_WIDTH;
}

static uint8_t* screen_at(const atari_screens* screens, int index) {
  return screens->pixels + (size_t)index * screen_bytes(screens);
}

// Starts a replay from the state `tia`. It paints on `screen`, unless that is NULL.
static void begin_replay(atari_screens* screens, const atari_tia* tia, uint8_t* screen,
                         int32_t overdraw_line) {
  atari_beam* beam = &screens->beam;
  beam->tia = *tia;
  beam->picture = screens->picture;
  beam->screen = screen;
  beam->changed_rows = screens->changed_rows;
  beam->overdraw_line = overdraw_line;
  screens->chip->begin(beam);
}

static void paint_frame_log(atari_screens* screens, int index, const atari_frame_log* frame,
                            int32_t overdraw_line) {
  begin_replay(screens, &frame->start, screen_at(screens, index), overdraw_line);
  screens->chip->replay(&screens->beam, frame->log, frame->end);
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

atari_access* shoal_screens_begin_frame(atari_screens* screens, int index, const atari_tia* tia,
                                        bool needs_pixels) {
  // of the three logs, at least one is not waiting to be painted
  atari_frame_log* frame = screens->frame_logs;
  while (frame == screens->unpainted[0] || frame == screens->unpainted[1]) frame++;
  frame->start = *tia;
  screens->recording = frame;
  screens->replayed = frame->log;
  begin_replay(screens, tia, needs_pixels ? screen_at(screens, index) : NULL, INT32_MAX);
  return frame->log;
}

void shoal_screens_end_frame(atari_screens* screens, int index, atari_access* end, atari_tia* tia) {
  atari_frame_log* frame = screens->recording;
  frame->end = end;
  screens->chip->replay(&screens->beam, screens->replayed, end);
  screens->chip->finish(&screens->beam);
  *tia = screens->beam.tia;

  // a frame that covers the whole screen replaces any older log
  bool began_at_top =
      frame->start.drawn == atari_picture_start(screens->picture) && !frame->start.starts_at_line_0;
  if (began_at_top && tia->drawn == atari_picture_end(screens->picture)) {
    screens->unpainted[index] = screens->beam.screen ? NULL : frame;
  } else if (tia->drawn != frame->start.drawn) {
    // a partial frame goes on top of the old pixels, and may have stopped in mid-scanline
    shoal_screens_get(screens, index);
    paint_frame_log(screens, index, frame, tia->drawn / ATARI_LINE_CLOCKS * ATARI_LINE_CLOCKS);
  }
}

uint8_t* shoal_screens_get(atari_screens* screens, int index) {
  if (screens->unpainted[index])
    paint_frame_log(screens, index, screens->unpainted[index], INT32_MAX);
  screens->unpainted[index] = NULL;
  return screen_at(screens, index);
}

void shoal_screens_clear(atari_screens* screens) {
  screens->unpainted[0] = screens->unpainted[1] = NULL;
  memset(screens->pixels, 0, 2 * screen_bytes(screens));
  memset(screens->changed_rows, 1, sizeof screens->changed_rows);
}
