// Building a Minigrid grid: walls, random draws and random placement.

#include "grid/scene.h"

#include <string.h>

static grid_area clipped(const grid_scene* scene, grid_area area) {
  // as in the reference, an area that starts off the grid is moved onto it, and keeps its size
  if (area.x < 0) area.x = 0;
  if (area.y < 0) area.y = 0;
  if (area.width > scene->width - area.x) area.width = scene->width - area.x;
  if (area.height > scene->height - area.y) area.height = scene->height - area.y;
  return area;
}

void shoal_grid_clear(grid_scene* scene) {
  memset(scene->cells, EMPTY, (size_t)scene->width * (size_t)scene->height);
  *scene->episode = (grid_episode){.agent = {UINT8_MAX, UINT8_MAX}, .carried = EMPTY};
}

void shoal_grid_fill(grid_scene* scene, grid_area area, int cell) {
  grid_scene local = *scene;  // a copy, which stores to cells cannot alias
  for (int y = area.y; y < area.y + area.height; y++) {
    for (int x = area.x; x < area.x + area.width; x++) grid_put(&local, (grid_point){x, y}, cell);
  }
}

void shoal_grid_wall_rect(grid_scene* scene, grid_area area) {
  shoal_grid_fill(scene, (grid_area){area.x, area.y, area.width, 1}, WALL);
  shoal_grid_fill(scene, (grid_area){area.x, area.y + area.height - 1, area.width, 1}, WALL);
  shoal_grid_fill(scene, (grid_area){area.x, area.y, 1, area.height}, WALL);
  shoal_grid_fill(scene, (grid_area){area.x + area.width - 1, area.y, 1, area.height}, WALL);
}

void shoal_grid_walls_and_goal(grid_scene* scene) {
  shoal_grid_wall_rect(scene, grid_whole(scene));
  grid_put(scene, (grid_point){scene->width - 2, scene->height - 2}, GOAL);
}

int shoal_grid_rand_int(grid_scene* scene, int low, int high) {
  return scene->failure ? low : shoal_random_integer(scene->random, low, high);
}

grid_point shoal_grid_rand_point(grid_scene* scene, grid_area area) {
  int x = shoal_grid_rand_int(scene, area.x, area.x + area.width);
  return (grid_point){x, shoal_grid_rand_int(scene, area.y, area.y + area.height)};
}

int shoal_grid_rand_color(grid_scene* scene, unsigned among) {
  // the reference draws from the colors in alphabetical order
  static const int by_name[GRID_NUM_COLORS] = {BLUE, GREEN, GREY, PURPLE, RED, YELLOW};
  int colors[GRID_NUM_COLORS] = {0};
  int count = 0;
  for (int i = 0; i < GRID_NUM_COLORS; i++) {
    if (among >> by_name[i] & 1) colors[count++] = by_name[i];
  }
  return colors[shoal_grid_rand_int(scene, 0, count)];
}

grid_cell shoal_grid_rand_object(grid_scene* scene, int num_kinds) {
  int kind = KEY + (BALL - KEY) * shoal_grid_rand_int(scene, 0, num_kinds);
  return (grid_cell)(kind + shoal_grid_rand_color(scene, GRID_ALL_COLORS));
}

bool shoal_grid_may_try(grid_scene* scene) {
  if (!scene->failure && scene->tries_left-- <= 0) {
    scene->failure = "no grid was found that fits the options; ask for fewer things or more room";
  }
  return !scene->failure;
}

bool shoal_grid_find(grid_scene* scene, grid_search search, grid_point* found) {
  grid_area area = clipped(scene, search.area);
  for (int tries = 0; search.retries ? tries <= search.retries : shoal_grid_may_try(scene);
       tries++) {
    grid_point at = shoal_grid_rand_point(scene, area);
    if (grid_get(scene, at) != EMPTY || grid_is_at(scene->episode->agent, at)) continue;
    if (search.rejects && search.rejects(scene, at)) continue;
    *found = at;
    return true;
  }
  return false;
}

grid_point shoal_grid_place(grid_scene* scene, grid_search search, int cell) {
  grid_point at = {0, 0};
  if (shoal_grid_may_try(scene) && shoal_grid_find(scene, search, &at)) {
    grid_put(scene, at, cell);
  } else if (!scene->failure) {
    scene->failure = "no free cell was found for an object or the agent";
    scene->tries_left -= search.retries;  // for a layout that starts over
  }
  return at;
}

void shoal_grid_place_agent(grid_scene* scene, grid_search search) {
  scene->episode->agent = (grid_packed_point){UINT8_MAX, UINT8_MAX};
  grid_point at = shoal_grid_place(scene, search, EMPTY);
  grid_put_agent(scene, at, shoal_grid_rand_int(scene, 0, GRID_NUM_DIRECTIONS));
}
