// An instruction in BabyAI's language, and the state in which an env follows it.
//
//   instruction  part | part ", then " part | part " after you " part
//   part         clause | clause " and " clause
//   clause       "go to " D | "pick up " D | "open " D | "put " D " next to " D
//   description  ("the " | "a ") [color] type [location], such as "a red ball on your left"
//
// Each has a fixed place: part p has clauses 2p and 2p + 1, and clause c has descriptions 2c and
// 2c + 1. So a set of clauses or of descriptions is one byte, with a bit for each.
//
// A description stands for the objects that fit it when the episode starts, wherever they go
// later. So every object carries marks: the set of the descriptions that it fitted.
//
// Snapshots store these bytes, so the values here must not change.

#ifndef SHOAL_ENVS_BABYAI_INSTRUCTION_H_
#define SHOAL_ENVS_BABYAI_INSTRUCTION_H_

#include "grid/model.h"

enum { BABY_MAX_CLAUSES = 4, BABY_MAX_DESCRIPTIONS = 8 };
enum { BABY_SECOND_PART = 2 };  // the index of its first clause

// The length of the mission output. The longest sentence has 321 characters.
enum { BABY_MISSION_BYTES = 352 };

// The words of the language. Types and locations are in the order in which the reference draws.
enum { NO_CLAUSE, VERB_GO_TO, VERB_PICK_UP, VERB_OPEN, VERB_PUT_NEXT, BABY_NUM_VERBS };
enum { A_BOX, A_BALL, A_KEY, A_DOOR, ANY_TYPE };
enum { ANY_COLOR = GRID_NUM_COLORS };
enum { ANYWHERE, ON_THE_LEFT, ON_THE_RIGHT, IN_FRONT, BEHIND };

typedef struct baby_description {
  uint8_t type, color;
  uint8_t location;   // in the agent's first room, and seen from its first pose
  uint8_t fits_many;  // it says "a", and not "the"
} baby_description;

typedef struct baby_instruction {
  uint8_t verbs[BABY_MAX_CLAUSES];
  baby_description descriptions[BABY_MAX_DESCRIPTIONS];
  uint8_t is_reversed;  // the second part is to be done first: "after you"
  uint8_t strict;       // the clauses that fail when their action is done to another object
} baby_instruction;

// What an episode has done so far. Snapshots store the members' names.
typedef struct baby_progress {
  uint8_t finished;   // the clauses that have succeeded
  uint8_t started;    // those that were checked at an earlier step, and so know what was carried
  uint8_t fulfilled;  // with done_actions: those that the last action fulfilled
  uint8_t has_moved;  // the marks may differ from the positions
  grid_cell boxed;    // what a FULL_BOX holds
} baby_progress;

typedef struct baby_task {
  baby_instruction instruction;
  baby_progress progress;
} baby_task;

//---------------------------------------- an env's state -----------------------------------------

enum { BABY_TASK, BABY_MARKS, BABY_POSITIONS };  // the extension's columns

static inline size_t baby_area(const grid_scene* scene) {
  return (size_t)scene->width * (size_t)scene->height;
}

static inline baby_task* baby_task_of(const grid_scene* scene) {
  return grid_own_column(scene, BABY_TASK, sizeof(baby_task));
}

// Returns the marks of the object in each cell, and then those of the one in the agent's hand.
static inline uint8_t* baby_marks_of(const grid_scene* scene) {
  return grid_own_column(scene, BABY_MARKS, baby_area(scene) + 1);
}

// Returns the cells' marks as they were at the last DROP action, or else at the start. Only then
// does the reference look where its objects are, and "go to" and "next to" mean those positions.
static inline uint8_t* baby_positions_of(const grid_scene* scene) {
  return grid_own_column(scene, BABY_POSITIONS, baby_area(scene));
}

// Returns a cell's byte of the marks or the positions. Off the grid there are none.
static inline unsigned baby_read(const grid_scene* scene, const uint8_t* marks, grid_point at) {
  return grid_contains(scene, at) ? marks[at.y * scene->width + at.x] : 0;
}

// Returns whether a point is beside a position of one description, not counting diagonals.
static inline bool baby_is_next_to(const grid_scene* scene, grid_point at, int description) {
  unsigned around = 0;
  for (int direction = 0; direction < GRID_NUM_DIRECTIONS; direction++) {
    around |= baby_read(scene, baby_positions_of(scene), grid_ahead(at, direction));
  }
  return around >> description & 1;
}

// Writes the env's instruction in words; see grid_extension's `write_mission`.
void shoal_baby_write_sentence(const grid_scene* scene, char* text, size_t size);

#endif  // SHOAL_ENVS_BABYAI_INSTRUCTION_H_
