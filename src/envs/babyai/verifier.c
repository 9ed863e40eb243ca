// Following the marked objects through a step, and checking the instruction.

#include "envs/babyai/verifier.h"

#include <string.h>

// What the clauses need to know of a step that has been taken.
typedef struct step_record {
  const grid_scene* scene;
  baby_task* task;
  int action;
  grid_point front;   // after the action
  bool was_carrying;  // before it
  bool needs_done;    // the option done_actions
} step_record;

//------------------------------------ following the objects --------------------------------------

// Moves the marks after the action has changed `before`, the cell in front of the agent.
static void follow_change(grid_scene* scene, const step_record* step, grid_cell before) {
  uint8_t* marks = baby_marks_of(scene);
  uint8_t* ahead = &marks[step->front.y * scene->width + step->front.x];
  uint8_t* in_hand = &marks[baby_area(scene)];
  step->task->progress.has_moved |= *ahead | *in_hand;
  if (step->action == TOGGLE) {  // a box is gone, and what it held has no marks
    if (grid_kind(before) == FULL_BOX) grid_put(scene, step->front, step->task->progress.boxed);
    *ahead = 0;
  } else {
    uint8_t taken = *ahead;
    *ahead = *in_hand;
    *in_hand = taken;
  }
}

static void follow_objects(grid_scene* scene, const step_record* step, grid_cell before) {
  bool has_opened_box =
      step->action == TOGGLE && (grid_kind(before) == BOX || grid_kind(before) == FULL_BOX);
  if (has_opened_box || step->was_carrying != (scene->episode->carried != EMPTY)) {
    follow_change(scene, step, before);
  }

  baby_progress* progress = &step->task->progress;
  if (progress->has_moved && step->action == DROP) {
    memcpy(baby_positions_of(scene), baby_marks_of(scene), baby_area(scene));
    progress->has_moved = false;
  }
}

void shoal_baby_follow_edit(grid_scene* scene, const int16_t* origins) {
  uint8_t* marks = baby_marks_of(scene);
  uint8_t before[GRID_MAX_AREA + 1];
  memcpy(before, marks, baby_area(scene) + 1);
  for (size_t place = 0; place <= baby_area(scene); place++) {
    marks[place] = origins[place] == GRID_NOWHERE ? 0 : before[origins[place]];
  }
  baby_task_of(scene)->progress.has_moved |= memcmp(before, marks, baby_area(scene)) != 0;
}

//------------------------------------------- clauses ---------------------------------------------

// Returns what the step does for one clause.
static grid_outcome check_action(const step_record* step, int clause) {
  const grid_scene* scene = step->scene;
  int description = 2 * clause;
  unsigned mark = 1U << description;
  bool is_strict = step->task->instruction.strict >> clause & 1;
  bool is_carrying = scene->episode->carried != EMPTY;

  // as in the reference, a clause that is checked for the first time assumes an empty hand before
  bool was_carrying = step->was_carrying && step->task->progress.started >> clause & 1;

  switch (step->task->instruction.verbs[clause]) {
    case VERB_GO_TO:
      return baby_read(scene, baby_positions_of(scene), step->front) & mark ? WON : ONGOING;
    case VERB_PICK_UP:
      if (!is_carrying || step->action != PICK_UP) return ONGOING;
      if (!was_carrying && baby_marks_of(scene)[baby_area(scene)] & mark) return WON;
      return is_strict ? LOST : ONGOING;
    case VERB_OPEN: {
      grid_cell door = grid_get(scene, step->front);
      if (!grid_is_door(door) || step->action != TOGGLE) return ONGOING;
      bool is_meant = baby_read(scene, baby_marks_of(scene), step->front) & mark;
      return is_meant && grid_kind(door) == OPEN_DOOR ? WON : is_strict ? LOST : ONGOING;
    }
    default: {
      if (!was_carrying || is_carrying) return ONGOING;
      bool is_meant = baby_read(scene, baby_marks_of(scene), step->front) & mark;
      return is_meant && baby_is_next_to(scene, step->front, description + 1) ? WON : ONGOING;
    }
  }
}

static grid_outcome check_clause(const step_record* step, int clause) {
  baby_progress* progress = &step->task->progress;
  unsigned bit = 1U << clause;
  if (step->needs_done && step->action == DONE) return progress->fulfilled & bit ? WON : LOST;

  grid_outcome outcome = check_action(step, clause);
  progress->started |= bit;
  if (!step->needs_done) return outcome;
  progress->fulfilled = (uint8_t)((progress->fulfilled & ~bit) | (outcome == WON ? bit : 0));
  return ONGOING;
}

//------------------------------------ parts and instructions -------------------------------------

// Checks the part that starts at the clause `first`.
static grid_outcome check_part(const step_record* step, int first) {
  uint8_t* finished = &step->task->progress.finished;
  if (step->task->instruction.verbs[first + 1] == NO_CLAUSE) {
    grid_outcome outcome = check_clause(step, first);
    if (outcome == WON) *finished |= 3U << first;
    return outcome;
  }

  int num_failures = 0;
  for (int clause = first; clause <= first + 1; clause++) {
    if (*finished >> clause & 1) continue;
    grid_outcome outcome = check_clause(step, clause);
    if (outcome == WON) *finished |= 1U << clause;
    num_failures += outcome == LOST;
  }
  return (*finished >> first & 3) == 3 ? WON : num_failures == 2 ? LOST : ONGOING;
}

static grid_outcome check_instruction(const step_record* step) {
  const baby_instruction* instruction = &step->task->instruction;
  if (instruction->verbs[BABY_SECOND_PART] == NO_CLAUSE) return check_part(step, 0);

  int earlier = instruction->is_reversed ? BABY_SECOND_PART : 0;
  int later = BABY_SECOND_PART - earlier;
  if ((step->task->progress.finished >> earlier & 3) == 3) return check_part(step, later);
  grid_outcome outcome = check_part(step, earlier);
  if (outcome != WON) return outcome;

  // the action that finishes the earlier part may finish the later too, but cannot fail it
  return check_part(step, later) == WON ? WON : ONGOING;
}

grid_outcome shoal_baby_act(grid_scene* scene, int action) {
  step_record step = {scene, baby_task_of(scene), action,
                      .was_carrying = scene->episode->carried != EMPTY,
                      .needs_done = grid_option(scene, BABY_DONE_ACTIONS)};
  grid_cell before = grid_get(scene, grid_front(scene));
  grid_outcome own = grid_act(scene, action);  // the named state may have added a goal or lava
  step.front = grid_front(scene);

  follow_objects(scene, &step, before);
  grid_outcome verdict = check_instruction(&step);
  return verdict == ONGOING ? own : verdict;
}
