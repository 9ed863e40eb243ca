// Fetch, GoToObject, GoToDoor and PutNear: one room, and a mission that names something in it.

#include <stdlib.h>

#include "envs/minigrid/layouts/layouts.h"
#include "envs/minigrid/things.h"

enum { SIZE = GRID_OWN_OPTIONS, NUM_OBJECTS };
enum { MOST_OBJECTS = 256 };

typedef struct object {
  grid_cell cell;
  grid_spot at;
} object;

// How a layout strews its objects.
typedef struct strewing {
  int num_kinds;
  bool are_distinct;
  bool (*rejects)(const grid_scene* scene, grid_point at);
} strewing;

// Builds the room with its objects and the agent, and returns the index of one object.
static int strew(grid_scene* scene, strewing rules, object objects[MOST_OBJECTS]) {
  shoal_grid_enclose(scene, grid_whole(scene));
  objects[0] = (object){KEY};  // for a reset that fails at once
  int count = 0;
  for (unsigned used = 0; count < grid_option(scene, NUM_OBJECTS) && shoal_grid_may_try(scene);) {
    grid_cell thing = shoal_grid_draw_thing(scene, rules.num_kinds);
    if (rules.are_distinct && used >> grid_thing_number(thing) & 1) continue;
    used |= 1U << grid_thing_number(thing);
    grid_search search = {grid_whole(scene), .rejects = rules.rejects};
    objects[count++] = (object){thing, grid_spot_of(shoal_grid_place(scene, search, thing))};
  }
  shoal_grid_place_agent(scene, (grid_search){grid_whole(scene)});
  return shoal_grid_draw(scene, 0, count);
}

static shoal_status check_room(const shoal_option* options, int most, shoal_error* error) {
  if (options[NUM_OBJECTS].number <= most) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "option numObjs must be at most %d in a grid of size %g, not %g", most,
                    options[SIZE].number, options[NUM_OBJECTS].number);
}

static int cells_beside_agent(int size) {
  return (size - 2) * (size - 2) - 1;
}

//-------------------------------------------- Fetch ----------------------------------------------

enum { FETCHED_KINDS = 2, FETCHED_THINGS = FETCHED_KINDS * GRID_NUM_COLORS, NUM_VERBS = 5 };

static void phrase_fetch(int mission, char text[GRID_MISSION_BYTES]) {
  static const char* const verbs[NUM_VERBS] = {"get", "go get", "fetch", "go fetch",
                                               "you must fetch"};
  (void)snprintf(text, GRID_MISSION_BYTES, "%s a %s %s", verbs[mission / FETCHED_THINGS],
                 grid_color_names[mission % FETCHED_THINGS / FETCHED_KINDS],
                 grid_kind_names[mission % FETCHED_KINDS]);
}

static void generate_fetch(grid_scene* scene) {
  object objects[MOST_OBJECTS];
  grid_cell wanted = objects[strew(scene, (strewing){FETCHED_KINDS}, objects)].cell;
  int verb = shoal_grid_draw(scene, 0, NUM_VERBS);
  scene->episode->wanted = wanted;
  scene->episode->mission = (uint16_t)(verb * FETCHED_THINGS + grid_color(wanted) * FETCHED_KINDS +
                                       grid_kind_number(wanted));
}

static grid_outcome act_to_fetch(grid_scene* scene, int action) {
  grid_outcome outcome = grid_act(scene, action);
  if (scene->episode->carried == EMPTY) return outcome;
  return scene->episode->carried == scene->episode->wanted ? WON : LOST;
}

static shoal_status open_fetch(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  int size = (int)options[SIZE].number;
  if (check_room(options, cells_beside_agent(size), error)) return SHOAL_BAD_VALUE;
  grid_plan plan = {size,
                    size,
                    5 * size * size,
                    generate_fetch,
                    .num_missions = NUM_VERBS * FETCHED_THINGS,
                    .phrase = phrase_fetch,
                    .envpool_tells_mission = true,
                    .act = act_to_fetch};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_fetch = {GRID_ENV(open_fetch, WALLS_ARE_CLEAR, GRID_SIDE("size", 8, 4),
                                             GRID_NUMBER("numObjs", 3, 1, MOST_OBJECTS))};

//------------------------------------------ GoToObject -------------------------------------------

static void phrase_object(int mission, char text[GRID_MISSION_BYTES]) {
  (void)snprintf(text, GRID_MISSION_BYTES, "go to the %s %s", GRID_THING_NAME(mission));
}

static void generate_objects(grid_scene* scene) {
  object objects[MOST_OBJECTS];
  object target = objects[strew(scene, (strewing){GRID_NUM_KINDS, true}, objects)];
  scene->episode->target = target.at;
  scene->episode->mission = (uint16_t)grid_thing_number(target.cell);
}

// The target is where the object began, even if it has been moved.
static grid_outcome act_to_arrive(grid_scene* scene, int action) {
  grid_outcome outcome = grid_act(scene, action);
  const grid_episode* episode = scene->episode;
  int distance =
      abs(episode->agent.x - episode->target.x) + abs(episode->agent.y - episode->target.y);
  if (action == DONE) return distance == 1 ? WON : LOST;
  return action == TOGGLE ? LOST : outcome;
}

static shoal_status open_objects(const shoal_option* options, shoal_layout* layout, void** model,
                                 shoal_error* error) {
  int size = (int)options[SIZE].number;
  if (check_room(options, cells_beside_agent(size), error)) return SHOAL_BAD_VALUE;
  grid_plan plan = {size,
                    size,
                    5 * size * size,
                    generate_objects,
                    .num_missions = GRID_NUM_THINGS,
                    .phrase = phrase_object,
                    .envpool_tells_mission = true,
                    .act = act_to_arrive};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_go_to_object = {GRID_ENV(open_objects, WALLS_ARE_CLEAR,
                                                    GRID_SIDE("size", 6, 4),
                                                    GRID_NUMBER("numObjs", 2, 1, GRID_NUM_THINGS))};

//------------------------------------------- GoToDoor --------------------------------------------

static void phrase_door(int mission, char text[GRID_MISSION_BYTES]) {
  (void)snprintf(text, GRID_MISSION_BYTES, "go to the %s door", grid_color_names[mission]);
}

static void generate_doors(grid_scene* scene) {
  enum { NUM_DOORS = 4 };
  int width = shoal_grid_draw(scene, 5, scene->width + 1);
  int height = shoal_grid_draw(scene, 5, scene->height + 1);
  grid_area room = {0, 0, width, height};
  shoal_grid_enclose(scene, room);

  grid_area walls[NUM_DOORS] = {{2, 0, width - 4, 1},
                                {2, height - 1, width - 4, 1},
                                {0, 2, 1, height - 4},
                                {width - 1, 2, 1, height - 4}};
  grid_point doors[NUM_DOORS];
  for (int i = 0; i < NUM_DOORS; i++) doors[i] = shoal_grid_draw_point(scene, walls[i]);
  for (unsigned count = 0, used = 0; count < NUM_DOORS && shoal_grid_may_try(scene);) {
    int color = shoal_grid_draw_color(scene, GRID_ALL_COLORS);
    if (used >> color & 1) continue;
    used |= 1U << color;
    grid_put(scene, doors[count++], CLOSED_DOOR + color);
  }

  shoal_grid_place_agent(scene, (grid_search){room});
  grid_point target = doors[shoal_grid_draw(scene, 0, NUM_DOORS)];
  scene->episode->target = grid_spot_of(target);
  scene->episode->mission = (uint16_t)grid_color(grid_get(scene, target));
}

static shoal_status open_doors(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  int size = (int)options[SIZE].number;
  grid_plan plan = {size,
                    size,
                    4 * size * size,
                    generate_doors,
                    .num_missions = GRID_NUM_COLORS,
                    .phrase = phrase_door,
                    .envpool_tells_mission = true,
                    .act = act_to_arrive};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_go_to_door = {
    GRID_ENV(open_doors, WALLS_ARE_CLEAR, GRID_SIDE("size", 5, 5))};

//------------------------------------------- PutNear ---------------------------------------------

static void phrase_put(int mission, char text[GRID_MISSION_BYTES]) {
  (void)snprintf(text, GRID_MISSION_BYTES, "put the %s %s near the %s %s",
                 GRID_THING_NAME(mission / GRID_NUM_THINGS),
                 GRID_THING_NAME(mission % GRID_NUM_THINGS));
}

static bool touches_object(const grid_scene* scene, grid_point at) {
  for (int i = 0; i < 9; i++) {
    if (grid_is_portable(grid_get(scene, (grid_point){at.x + i % 3 - 1, at.y + i / 3 - 1})))
      return true;
  }
  return false;
}

static void generate_put(grid_scene* scene) {
  object objects[MOST_OBJECTS];
  int moved = strew(scene, (strewing){GRID_NUM_KINDS, true, touches_object}, objects);
  int target = moved;
  while (target == moved && shoal_grid_may_try(scene)) {
    target = shoal_grid_draw(scene, 0, grid_option(scene, NUM_OBJECTS));
  }
  scene->episode->wanted = objects[moved].cell;
  scene->episode->target = objects[target].at;
  scene->episode->mission = (uint16_t)(grid_thing_number(objects[moved].cell) * GRID_NUM_THINGS +
                                       grid_thing_number(objects[target].cell));
}

static grid_outcome act_to_put(grid_scene* scene, int action) {
  const grid_episode* episode = scene->episode;
  bool was_carrying = episode->carried != EMPTY;
  grid_outcome outcome = grid_act(scene, action);
  bool is_carrying = episode->carried != EMPTY;
  if (action == PICK_UP && is_carrying && episode->carried != episode->wanted) return LOST;
  if (action != DROP || !was_carrying) return outcome;

  grid_point front = grid_front(scene);
  bool is_near = abs(front.x - episode->target.x) <= 1 && abs(front.y - episode->target.y) <= 1;
  return is_near && !is_carrying ? WON : LOST;
}

static shoal_status open_put(const shoal_option* options, shoal_layout* layout, void** model,
                             shoal_error* error) {
  int size = (int)options[SIZE].number;
  int apart_in_a_line = (size - 1) / 2;
  if (check_room(options, apart_in_a_line * apart_in_a_line, error)) return SHOAL_BAD_VALUE;
  grid_plan plan = {size,
                    size,
                    5 * size,
                    generate_put,
                    .num_missions = GRID_NUM_THINGS * GRID_NUM_THINGS,
                    .phrase = phrase_put,
                    .envpool_tells_mission = true,
                    .act = act_to_put};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_put_near = {GRID_ENV(open_put, WALLS_ARE_CLEAR, GRID_SIDE("size", 6, 5),
                                                GRID_NUMBER("numObjs", 2, 2, GRID_NUM_THINGS))};
