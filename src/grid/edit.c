// Matching the objects after an edit with those before it.

#include "grid/edit.h"

#include <string.h>

#include "grid/objects.h"

enum { MAX_PLACES = GRID_MAX_AREA + 1 };

// The objects before and after an edit, by place: the grid's cells in order, and then the hand.
typedef struct comparison {
  const grid_model* model;
  int hand;  // the last place
  grid_cell before[MAX_PLACES];
  grid_cell after[MAX_PLACES];
  bool has_left[MAX_PLACES];    // the object before is no longer here, and not yet found elsewhere
  int16_t origins[MAX_PLACES];  // where the object after was, or GRID_NOWHERE until that is found
  grid_packed_point* held_obstacle;  // the one that a blue ball in the hand stands for, or NULL
} comparison;

static bool is_new(const comparison* self, int place) {
  return self->origins[place] == GRID_NOWHERE;
}

static bool look_alike(const comparison* self, grid_cell one, grid_cell other) {
  const grid_view_tables* tables = &self->model->tables;
  return memcmp(tables->encodings[one], tables->encodings[other], GRID_CHANNELS) == 0;
}

static grid_packed_point point_of(const comparison* self, int place) {
  int width = self->model->plan.width;
  return grid_pack((grid_point){place % width, place / width});
}

static void compare_place(comparison* self, int place, grid_cell before, const uint8_t* code) {
  grid_cell after = code ? shoal_grid_decode(code) : before;
  bool has_changed = !look_alike(self, before, after);
  self->before[place] = before;
  self->after[place] = has_changed ? after : before;
  self->has_left[place] = has_changed;
  self->origins[place] = (int16_t)(has_changed ? GRID_NOWHERE : place);
}

static void compare(comparison* self, const grid_model* model, const grid_scene* scene,
                    grid_edit edit) {
  self->model = model;
  self->hand = scene->width * scene->height;
  for (int place = 0; place < self->hand; place++) {
    int index = place % scene->width * scene->height + place / scene->width;
    compare_place(self, place, scene->cells[place],
                  edit.grid ? edit.grid + (size_t)index * GRID_CHANNELS : NULL);
  }
  compare_place(self, self->hand, scene->episode->carried, edit.carrying);
}

//-------------------------------------------- doors ----------------------------------------------

// Returns where the episode keeps the position of one of the plan's task doors.
static grid_packed_point* task_door(const grid_scene* scene, int index) {
  return index ? &scene->episode->other : &scene->episode->target;
}

static bool is_door_of(grid_cell cell, int color) {
  return grid_is_door(cell) && grid_color(cell) == color;
}

// Returns the place after the edit of the door at a point. It is known by its color, as an edit may
// open, shut or lock it.
static int follow_door(const comparison* self, grid_point at) {
  int from = at.y * self->model->plan.width + at.x;
  int color = grid_color(self->before[from]);
  if (is_door_of(self->after[from], color)) return from;
  for (int to = 0; to < self->hand; to++) {
    if (!is_new(self, to) || is_door_of(self->before[to], color)) continue;
    if (is_door_of(self->after[to], color)) return to;
  }
  return GRID_NOWHERE;
}

shoal_status shoal_grid_check_edit(const grid_model* model, const grid_scene* scene, grid_edit edit,
                                   shoal_error* error) {
  if (!model->plan.num_task_doors) return SHOAL_OK;
  comparison places;
  compare(&places, model, scene, edit);
  for (int i = 0; i < model->plan.num_task_doors; i++) {
    grid_point at = grid_unpack(*task_door(scene, i));
    grid_cell door = grid_get(scene, at);
    if (!grid_is_door(door) || follow_door(&places, at) != GRID_NOWHERE) continue;
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "grid must keep the %s door that the task is to open, now at (%d, %d)",
                      grid_color_names[grid_color(door)], at.x, at.y);
  }
  return SHOAL_OK;
}

static void move_task_doors(const comparison* self, grid_scene* scene) {
  for (int i = 0; i < self->model->plan.num_task_doors; i++) {
    grid_point at = grid_unpack(*task_door(scene, i));
    if (!grid_is_door(grid_get(scene, at))) continue;
    *task_door(scene, i) = point_of(self, follow_door(self, at));
  }
}

// Finds the origin of every door that has moved, opened, shut or locked.
static void move_doors(comparison* self) {
  for (int from = 0; from < self->hand; from++) {
    if (!self->has_left[from] || !grid_is_door(self->before[from])) continue;
    int to = follow_door(self, grid_unpack(point_of(self, from)));
    if (to != GRID_NOWHERE) self->origins[to] = (int16_t)from;
  }
}

//------------------------------------ keys, balls and boxes --------------------------------------

// Returns the position of the first moving obstacle that is listed at a point, or NULL.
static grid_packed_point* obstacle_at(const grid_scene* scene, grid_point at) {
  for (int i = 0; i < scene->num_obstacles; i++) {
    if (grid_is_at(scene->obstacles[i], at)) return &scene->obstacles[i];
  }
  return NULL;
}

// Returns the position of the first moving obstacle that has no ball of its own on the grid, or
// NULL. One in the hand is still listed at its last cell, as the next step brings it back there.
static grid_packed_point* missing_obstacle(const grid_scene* scene) {
  for (int i = 0; i < scene->num_obstacles; i++) {
    grid_packed_point* own = &scene->obstacles[i];
    grid_point at = grid_unpack(*own);
    if (grid_get(scene, at) != GRID_OBSTACLE || obstacle_at(scene, at) != own) return own;
  }
  return NULL;
}

static void move_object(comparison* self, grid_scene* scene, int from, int to) {
  self->after[to] = self->before[from];
  self->has_left[from] = false;
  self->origins[to] = (int16_t)from;
  if (self->before[from] != GRID_OBSTACLE || to == self->hand) return;
  grid_packed_point* obstacle = from == self->hand
                                    ? self->held_obstacle
                                    : obstacle_at(scene, grid_unpack(point_of(self, from)));
  if (obstacle) *obstacle = point_of(self, to);
}

static void move_objects(comparison* self, grid_scene* scene) {
  self->held_obstacle = missing_obstacle(scene);
  for (int from = 0; from <= self->hand; from++) {
    if (!grid_can_pick_up(self->before[from])) continue;
    for (int to = 0; self->has_left[from] && to <= self->hand; to++) {
      if (is_new(self, to) && look_alike(self, self->before[from], self->after[to])) {
        move_object(self, scene, from, to);
      }
    }
  }
}

// Tells the new look-alikes of the task's target from the target itself.
static void mark_look_alikes(comparison* self, grid_cell wanted) {
  bool has_target = false;
  for (int place = 0; place <= self->hand; place++) {
    has_target |= !is_new(self, place) && self->after[place] == wanted;
  }
  for (int place = 0; place <= self->hand; place++) {
    if (!is_new(self, place) || !look_alike(self, self->after[place], wanted)) continue;
    int kind = grid_kind(self->after[place]);
    int unwanted = kind == BALL ? UNWANTED_BALL : kind == BOX ? UNWANTED_BOX : kind;
    self->after[place] = has_target ? (grid_cell)(unwanted + grid_color(wanted)) : wanted;
    has_target = true;
  }
}

void shoal_grid_apply_edit(const grid_model* model, grid_scene* scene, grid_edit edit) {
  comparison places;
  compare(&places, model, scene, edit);
  move_task_doors(&places, scene);
  move_doors(&places);
  move_objects(&places, scene);
  if (model->plan.wants_one_object) mark_look_alikes(&places, scene->episode->wanted);
  memcpy(scene->cells, places.after, (size_t)places.hand);
  scene->episode->carried = places.after[places.hand];
  if (model->plan.extension.follow_edit) model->plan.extension.follow_edit(scene, places.origins);
}
