// Making a BabyAI episode by rejection, and furnishing its rooms.

#include "envs/babyai/builder.h"

#include <string.h>

#include "envs/babyai/clauses.h"
#include "grid/objects.h"

// What an attempt takes from the reset's budget of tries, for the work that it does on every cell.
enum { TRIES_PER_ATTEMPT = 100 };

//------------------------------------------- attempts --------------------------------------------

void shoal_baby_reject(baby_builder* builder, const char* reason) {
  if (!builder->scene->failure) builder->scene->failure = reason;
}

void shoal_baby_raise(baby_builder* builder, const char* reason) {
  if (!builder->scene->failure) builder->has_raised = true;
  shoal_baby_reject(builder, reason);
}

static void clear_task(grid_scene* scene) {
  *baby_task_of(scene) = (baby_task){0};
  memset(baby_marks_of(scene), 0, baby_area(scene) + 1);
  memset(baby_positions_of(scene), 0, baby_area(scene));
}

static void make_attempt(baby_builder* builder, grid_scene* scene) {
  // the rooms' table is large, so the builder is not cleared whole
  builder->level = grid_own_model(scene);
  builder->scene = scene;
  builder->task = baby_task_of(scene);
  builder->placed = 0;
  builder->locked_room = baby_any_room;
  builder->starts_carrying = builder->has_raised = false;

  shoal_rooms_build(&builder->rooms, scene, builder->level->room_size);
  builder->level->generate(builder);
  if (!scene->failure) shoal_baby_finish_instruction(builder);
}

void shoal_baby_generate(grid_scene* scene) {
  baby_builder builder;
  clear_task(scene);
  for (;;) {
    make_attempt(&builder, scene);
    if (!scene->failure) return;

    clear_task(scene);
    scene->tries_left -= TRIES_PER_ATTEMPT;
    if (builder.has_raised) return;
    scene->failure = NULL;
    if (!shoal_grid_may_try(scene)) return;
    shoal_grid_clear(scene);
  }
}

//----------------------------------------- random draws ------------------------------------------

grid_point shoal_baby_draw_room(baby_builder* builder, grid_point room) {
  if (room.x == RANDOM) room.x = baby_draw(builder, builder->rooms.columns);
  if (room.y == RANDOM) room.y = baby_draw(builder, builder->rooms.rows);
  return room;
}

void shoal_baby_draw_colors(baby_builder* builder, int count, int* colors) {
  unsigned left = GRID_ALL_COLORS;
  for (int i = 0; i < count; i++) {
    colors[i] = shoal_grid_rand_color(builder->scene, left);
    left &= ~(1U << colors[i]);
  }
}

void shoal_baby_draw_pair(baby_builder* builder, const grid_cell* cells, int count,
                          grid_cell pair[2]) {
  int first = baby_draw(builder, count);
  int second = baby_draw(builder, count - 1);
  pair[0] = cells[first];
  pair[1] = cells[second + (second >= first)];
}

static int color_or_draw(baby_builder* builder, int color) {
  return color == RANDOM ? shoal_grid_rand_color(builder->scene, GRID_ALL_COLORS) : color;
}

static int kind_or_draw(baby_builder* builder, int kind) {
  return kind == RANDOM ? KEY + (BALL - KEY) * baby_draw(builder, GRID_NUM_KINDS) : kind;
}

grid_cell shoal_baby_draw_object(baby_builder* builder, int kind, int color) {
  kind = kind_or_draw(builder, kind);
  return (grid_cell)(kind + color_or_draw(builder, color));
}

//------------------------------------------ furnishing -------------------------------------------

grid_cell shoal_baby_add_door(baby_builder* builder, grid_point room, int direction, int kind,
                              int color) {
  while (direction == RANDOM && shoal_grid_may_try(builder->scene)) {
    int drawn = baby_draw(builder, GRID_NUM_DIRECTIONS);
    if (shoal_rooms_can_add_door(&builder->rooms, room, drawn)) direction = drawn;
  }
  color = color_or_draw(builder, color);
  if (kind == RANDOM) kind = baby_draw_bool(builder) ? LOCKED_DOOR : CLOSED_DOOR;
  if (!builder->scene->failure) {
    grid_put(builder->scene, shoal_rooms_doorway(&builder->rooms, room, direction), kind + color);
  }
  return (grid_cell)(kind + color);
}

void shoal_baby_remove_wall(baby_builder* builder, grid_point room, int direction) {
  grid_area area = grid_room_area(&builder->rooms, room);
  int last = area.width - 1;
  grid_area east = {area.x + last, area.y + 1, 1, last - 1};
  grid_area south = {area.x + 1, area.y + last, last - 1, 1};
  shoal_grid_fill(builder->scene, direction == EAST ? east : south, EMPTY);
}

grid_cell shoal_baby_add_object(baby_builder* builder, grid_point room, int kind, int color) {
  grid_cell object = shoal_baby_draw_object(builder, kind, color);
  shoal_rooms_place(&builder->rooms, room, object);
  builder->placed |= 1U << grid_object_id(object);
  return object;
}

void shoal_baby_add_distractors(baby_builder* builder, grid_point room, int count,
                                baby_variety variety, grid_cell* added) {
  for (int i = 0; i < count; i++) {
    int color = 0;
    int kind = 0;
    do {
      color = color_or_draw(builder, RANDOM);
      kind = kind_or_draw(builder, RANDOM);
    } while (variety == UNIQUE_OBJECTS &&
             builder->placed >> grid_object_id((grid_cell)(kind + color)) & 1 &&
             shoal_grid_may_try(builder->scene));

    grid_point own_room = shoal_baby_draw_room(builder, room);
    grid_cell object =
        shoal_baby_add_object(builder, own_room, kind, variety == GREY_OBJECTS ? GREY : color);
    if (added) added[i] = object;
  }
}

void shoal_baby_furnish_maze(baby_builder* builder, int count, grid_cell* added) {
  baby_place_agent(builder, baby_any_room);
  baby_connect(builder);
  shoal_baby_add_distractors(builder, baby_any_room, count, ANY_OBJECTS, added);
}

grid_cell shoal_baby_lock_room(baby_builder* builder, grid_point room, int direction) {
  grid_cell door = shoal_baby_add_door(builder, room, direction, LOCKED_DOOR, RANDOM);
  builder->locked_room = room;
  while (baby_is_locked_room(builder, room) && shoal_grid_may_try(builder->scene)) {
    room = shoal_baby_draw_room(builder, baby_any_room);
  }
  shoal_baby_add_object(builder, room, KEY, grid_color(door));
  return door;
}

void shoal_baby_place_agent_outside_lock(baby_builder* builder) {
  grid_point room;
  do {
    room = shoal_baby_draw_room(builder, baby_any_room);
    baby_place_agent(builder, room);
  } while (baby_is_locked_room(builder, room) && !builder->scene->failure);
}

//------------------------------------------- reaching --------------------------------------------

// A set of cells is a word for each row, with a bit for each cell.
_Static_assert(GRID_MAX_SIDE <= 64, "a row fits a word");

// Returns the cells of row `y` that are in a set or beside it. The row is not an outer one.
static uint64_t with_neighbors(const uint64_t* set, int y) {
  return set[y] | set[y] << 1 | set[y] >> 1 | set[y - 1] | set[y + 1];
}

bool shoal_baby_can_reach_all(const baby_builder* builder) {
  const grid_scene* scene = builder->scene;
  if (scene->failure) return false;
  uint64_t passable[GRID_MAX_SIDE];
  uint64_t wanted[GRID_MAX_SIDE];
  int last = scene->height - 1;
  for (int y = 1; y < last; y++) {
    passable[y] = wanted[y] = 0;
    for (int x = 1; x < scene->width - 1; x++) {
      grid_cell cell = scene->cells[y * scene->width + x];
      passable[y] |= (uint64_t)((cell != WALL) & !grid_can_pick_up(cell)) << x;
      wanted[y] |= (uint64_t)((cell != WALL) & (cell != EMPTY)) << x;
    }
  }

  // flood the passable cells from the agent's
  uint64_t flooded[GRID_MAX_SIDE] = {0};
  flooded[scene->episode->agent.y] = (uint64_t)1 << scene->episode->agent.x;
  for (uint64_t growth = 1; growth;) {
    growth = 0;
    for (int y = 1; y < last; y++) {
      uint64_t more = with_neighbors(flooded, y) & passable[y] & ~flooded[y];
      flooded[y] |= more;
      growth |= more;
    }
  }

  uint64_t missed = 0;
  for (int y = 1; y < last; y++) missed |= wanted[y] & ~with_neighbors(flooded, y);
  return !missed;
}
