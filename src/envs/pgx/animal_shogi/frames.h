// Animal shogi's observation: eight frames of 24 planes, newest first, and then two more planes.
//
//   0 to 9     the pieces, the viewer's first
//   10 to 21   for each count in the hands, whether it is at least 1 and at least 2
//   22, 23     whether the position had occurred never before, or just once
//
// Only the first frame is a true position. With each move Pgx rotates its array of boards, and that
// of hands, by eight elements instead of by one frame. Models trained on Pgx expect the result.

#ifndef SHOAL_ENVS_PGX_ANIMAL_SHOGI_FRAMES_H_
#define SHOAL_ENVS_PGX_ANIMAL_SHOGI_FRAMES_H_

#include "envs/pgx/animal_shogi/position.h"

enum { HAND_PLANE = EMPTY, REPETITION_PLANE = HAND_PLANE + 2 * HANDS };
enum { FRAMES = 8, FRAME_PLANES = REPETITION_PLANE + 2, FRAME_SHIFT = 8 };
enum { COLOUR_PLANE = FRAMES * FRAME_PLANES, PROGRESS_PLANE, PLANES };

typedef struct frames {
  uint8_t boards[FRAMES * SQUARES];
  uint8_t hands[FRAMES * HANDS];
  uint8_t repetitions[FRAMES];
} frames;

static inline position first_frame(const frames* self) {
  position found;
  memcpy(found.board, self->boards, SQUARES);
  memcpy(found.hands, self->hands, HANDS);
  return found;
}

static inline void set_first_frame(frames* self, const position* given) {
  memcpy(self->boards, given->board, SQUARES);
  memcpy(self->hands, given->hands, HANDS);
}

// Leaves one position, with empty frames before it.
static void start_frames(frames* self, const position* first) {
  memset(self, 0, sizeof *self);
  memset(self->boards, EMPTY, sizeof self->boards);
  set_first_frame(self, first);
}

// Changes to the other player's view.
static void flip_frames(frames* self) {
  frames old = *self;
  for (size_t frame = 0; frame < FRAMES; frame++) {
    flip_board(old.boards + frame * SQUARES, self->boards + frame * SQUARES);
    flip_hands(old.hands + frame * HANDS, self->hands + frame * HANDS);
  }
}

// Writes an array moved on by some places, with its last elements first.
static inline void rotate(const uint8_t* array, size_t size, size_t places, uint8_t* rotated) {
  memcpy(rotated, array + size - places, places);
  memcpy(rotated + places, array, size - places);
}

static void push_frame(frames* self, const position* newest, int repetitions) {
  frames old = *self;
  rotate(old.boards, sizeof old.boards, FRAME_SHIFT, self->boards);
  rotate(old.hands, sizeof old.hands, FRAME_SHIFT, self->hands);
  rotate(old.repetitions, FRAMES, 1, self->repetitions);
  set_first_frame(self, newest);
  self->repetitions[0] = (uint8_t)(repetitions < 2 ? repetitions : 2);
}

// Writes a frame's planes as they are on an empty square.
static inline void write_empty_square(const frames* self, size_t frame, float* restrict planes) {
  static const float at_least[3][2] = {{0, 0}, {1, 0}, {1, 1}};
  static const float exactly[3][2] = {{1, 0}, {0, 1}, {0, 0}};
  memset(planes, 0, HAND_PLANE * sizeof *planes);
  for (size_t i = 0; i < HANDS; i++) {
    uint8_t count = self->hands[frame * HANDS + i];
    memcpy(planes + HAND_PLANE + 2 * i, at_least[count < 2 ? count : 2], sizeof *at_least);
  }
  memcpy(planes + REPETITION_PLANE, exactly[self->repetitions[frame] % 3], sizeof *exactly);
}

// Writes the planes, channels last. The last two have the viewer's colour and the game's progress.
static void write_planes(const frames* self, int colour, float progress, float* restrict obs) {
  float empty[FRAMES][FRAME_PLANES];
  for (size_t frame = 0; frame < FRAMES; frame++) write_empty_square(self, frame, empty[frame]);

  // An empty square writes a 0 over a 0, which is faster than a branch.
  static const float is_piece[16] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  static const uint8_t plane_of[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  for (size_t cell = 0; cell < SQUARES; cell++, obs += PLANES) {
    size_t square = RANKS * (FILES - 1 - cell % FILES) + cell / FILES;
    for (size_t frame = 0; frame < FRAMES; frame++) {
      float* planes = obs + frame * FRAME_PLANES;
      size_t piece = self->boards[frame * SQUARES + square] % 16;
      for (size_t i = 0; i < FRAME_PLANES; i++) planes[i] = empty[frame][i];
      planes[plane_of[piece]] = is_piece[piece];
    }
    obs[COLOUR_PLANE] = (float)colour;
    obs[PROGRESS_PLANE] = progress;
  }
}

#endif  // SHOAL_ENVS_PGX_ANIMAL_SHOGI_FRAMES_H_
