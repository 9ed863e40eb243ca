// Matching descriptions with objects: the reference's find_matching_objs and validate_instrs.

#include "envs/babyai/clauses.h"

#include <string.h>

#include "envs/babyai/verifier.h"

//------------------------------------------- matching --------------------------------------------

static bool is_inside(grid_area area, grid_point at) {
  return at.x >= area.x && at.x < area.x + area.width && at.y >= area.y &&
         at.y < area.y + area.height;
}

static bool is_at_location(const baby_builder* builder, int location, grid_point at) {
  static const int turns[] = {[ON_THE_LEFT] = 3, [ON_THE_RIGHT] = 1, [IN_FRONT] = 0, [BEHIND] = 2};
  if (location == ANYWHERE) return true;
  const grid_episode* episode = builder->scene->episode;
  grid_point agent = grid_unpack(episode->agent);
  int pitch = builder->rooms.size - 1;
  grid_point room = {agent.x / pitch, agent.y / pitch};
  grid_point way = grid_ahead((grid_point){0, 0}, episode->direction + turns[location]);
  return is_inside(grid_room_area(&builder->rooms, room), at) &&
         (at.x - agent.x) * way.x + (at.y - agent.y) * way.y > 0;
}

// Moves `*place`, a cell's index, on to the next that fits a description, and writes its point.
// Returns false if there is none. As in the reference, a wall is a grey object.
static bool find_next(const baby_builder* builder, baby_description description, int* place,
                      grid_point* at) {
  const grid_scene* scene = builder->scene;
  bool skips_walls = description.type != ANY_TYPE;
  while (++*place < scene->width * scene->height) {
    grid_cell cell = scene->cells[*place];
    if ((cell == EMPTY) | ((cell == WALL) & skips_walls)) continue;
    if (description.type != ANY_TYPE && description.type != baby_type_of(cell)) continue;
    int color = cell == WALL ? GREY : grid_color(cell);
    if (description.color != ANY_COLOR && description.color != color) continue;
    *at = (grid_point){*place % scene->width, *place / scene->width};
    if (is_at_location(builder, description.location, *at)) return true;
  }
  return false;
}

bool shoal_baby_anything_fits(const baby_builder* builder, baby_description description,
                              bool avoids_lock) {
  avoids_lock &= grid_room_exists(&builder->rooms, builder->locked_room);
  grid_area locked = grid_room_area(&builder->rooms, builder->locked_room);
  grid_point at;
  for (int place = -1; find_next(builder, description, &place, &at);) {
    if (!avoids_lock || !is_inside(locked, at)) return true;
  }
  return false;
}

// Marks what fits one of the instruction's descriptions, and chooses its article.
static void mark_objects(baby_builder* builder, int index) {
  baby_description* description = &builder->task->instruction.descriptions[index];
  int count = 0;
  grid_point at;
  for (int place = -1; find_next(builder, *description, &place, &at); count++) {
    baby_marks_of(builder->scene)[place] |= 1U << index;
  }
  description->fits_many = count > 1;
}

//------------------------------------------ validating -------------------------------------------

// Rejects a "put next" with an object that fits both descriptions, or that is already in place.
static void check_put_next(baby_builder* builder, int moved) {
  const grid_scene* scene = builder->scene;
  const uint8_t* marks = baby_marks_of(scene);
  for (int place = 0; place < scene->width * scene->height; place++) {
    if (!(marks[place] >> moved & 1)) continue;
    grid_point at = {place % scene->width, place / scene->width};
    if (marks[place] >> (moved + 1) & 1 || baby_is_next_to(scene, at, moved + 1)) {
      shoal_baby_reject(builder, "the objects are already next to each other");
    }
  }
}

// Rejects a description that names the key of a locked door by its color.
static void check_key(baby_builder* builder, baby_description description) {
  if (description.type != A_KEY || description.color == ANY_COLOR) return;
  if (memchr(builder->scene->cells, LOCKED_DOOR + description.color, baby_area(builder->scene))) {
    shoal_baby_reject(builder, "the instruction names the key of a locked door");
  }
}

//------------------------------------------ finishing --------------------------------------------

static bool has_description(const baby_instruction* instruction, int index) {
  int verb = instruction->verbs[index / 2];
  return index % 2 ? verb == VERB_PUT_NEXT : verb != NO_CLAUSE;
}

// Moves the one object of the first description from the grid to the agent's hand.
static void hand_over(grid_scene* scene) {
  uint8_t* marks = baby_marks_of(scene);
  size_t place = 0;
  while (!(marks[place] & 1)) place++;
  scene->episode->carried = scene->cells[place];
  scene->cells[place] = EMPTY;
  marks[baby_area(scene)] = marks[place];
  marks[place] = 0;
  baby_task_of(scene)->progress.has_moved = true;
}

void shoal_baby_finish_instruction(baby_builder* builder) {
  grid_scene* scene = builder->scene;
  const baby_instruction* instruction = &builder->task->instruction;
  for (int i = 0; i < BABY_MAX_DESCRIPTIONS; i++) {
    if (has_description(instruction, i)) mark_objects(builder, i);
  }
  memcpy(baby_positions_of(scene), baby_marks_of(scene), baby_area(scene));

  for (int i = 0; i < BABY_MAX_DESCRIPTIONS; i++) {
    if (!has_description(instruction, i)) continue;
    if (i % 2) check_put_next(builder, i - 1);
    if (builder->level->unblocking) check_key(builder, instruction->descriptions[i]);
  }

  builder->task->progress.started = (uint8_t)baby_earlier_clauses(instruction);
  if (builder->starts_carrying) hand_over(scene);
}
