// Giving an attempt its instruction, and finding the objects that its descriptions stand for.

#ifndef SHOAL_ENVS_BABYAI_CLAUSES_H_
#define SHOAL_ENVS_BABYAI_CLAUSES_H_

#include "envs/babyai/builder.h"

// Returns a cell's type in the language, or ANY_TYPE for a wall. The cell must be one that a
// builder makes, and not empty.
static inline uint8_t baby_type_of(grid_cell cell) {
  switch (grid_kind(cell)) {
    case WALL: return ANY_TYPE;
    case KEY: return A_KEY;
    case BALL: return A_BALL;
    case BOX:
    case FULL_BOX: return A_BOX;
    default: return A_DOOR;
  }
}

// Returns the description of an object or a door by its color and type, or by its type alone.
static inline baby_description baby_describe(grid_cell cell) {
  return (baby_description){baby_type_of(cell), (uint8_t)grid_color(cell)};
}
static inline baby_description baby_describe_type(grid_cell cell) {
  return (baby_description){baby_type_of(cell), ANY_COLOR};
}

// Sets one clause of the instruction.
static inline void baby_set_clause(baby_builder* builder, size_t clause, int verb,
                                   baby_description description) {
  builder->task->instruction.verbs[clause] = (uint8_t)verb;
  builder->task->instruction.descriptions[2 * clause] = description;
}

static inline void baby_set_put_next(baby_builder* builder, size_t clause, baby_description moved,
                                     baby_description fixed) {
  baby_set_clause(builder, clause, VERB_PUT_NEXT, moved);
  builder->task->instruction.descriptions[2 * clause + 1] = fixed;
}

// Sets an instruction of one clause.
static inline void baby_instruct(baby_builder* builder, int verb, baby_description description) {
  baby_set_clause(builder, 0, verb, description);
}

// Returns whether anything fits a description. With `avoids_lock`, it must be outside the locked
// room and its walls.
bool shoal_baby_anything_fits(const baby_builder* builder, baby_description description,
                              bool avoids_lock);

// Marks the objects that the instruction describes, and rejects an instruction that is pointless.
void shoal_baby_finish_instruction(baby_builder* builder);

#endif  // SHOAL_ENVS_BABYAI_CLAUSES_H_
