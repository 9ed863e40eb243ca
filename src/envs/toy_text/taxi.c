// Taxi: fetch a passenger from one stand, and drive to another. The reference is Gymnasium's.

#include <stdlib.h>
#include <string.h>

#include "shoal/plain.h"
#include "tabular.h"

typedef struct state {
  uint16_t scene;      // the observation: see scene_of
  uint8_t way;         // that the last move went
  uint8_t heading;     // the last move asked for, which only pictures show
  uint16_t is_fickle;  // the passenger has yet to name another destination
} state;

static const shoal_part parts[] = {{"scene", SHOAL_UINT16, offsetof(state, scene), 1},
                                   {"way", SHOAL_UINT8, offsetof(state, way), 1},
                                   {"heading", SHOAL_UINT8, offsetof(state, heading), 1},
                                   {"is_fickle", SHOAL_UINT16, offsetof(state, is_fickle), 1},
                                   {NULL}};

enum { IS_RAINY, RAINY_PROBABILITY, FICKLE_PASSENGER, FICKLE_PROBABILITY, ENVPOOL };
enum { SOUTH, NORTH, EAST, WEST, PICK_UP, DROP_OFF, NUM_ACTIONS };
enum {
  SIDE = 5,
  NUM_CELLS = SIDE * SIDE,
  NUM_STANDS = 4,
  ABOARD = NUM_STANDS,  // the passenger's other place
  SCENES_PER_CELL = (NUM_STANDS + 1) * NUM_STANDS,
  NUM_SCENES = NUM_CELLS * SCENES_PER_CELL,
  NUM_STARTS = NUM_CELLS * NUM_STANDS * (NUM_STANDS - 1),
};

static const int stands[NUM_STANDS] = {0, 4, 20, 23};
static const bool has_wall_to_east[NUM_CELLS] = {
    [1] = true, [6] = true, [15] = true, [17] = true, [20] = true, [22] = true};

// What an action does in a scene.
typedef struct effect {
  uint16_t scene[NUM_WAYS];  // as intended, or after a skid to the left or to the right
  int8_t reward;
  bool delivers;
} effect;

typedef struct town {
  move_odds odds;
  bool is_rainy;
  effect effects[NUM_SCENES][NUM_ACTIONS];
  int8_t masks[NUM_SCENES][NUM_ACTIONS];
  start starts[NUM_STARTS];
} town;

static uint16_t scene_of(int cell, int passenger, int destination) {
  return (uint16_t)(cell * SCENES_PER_CELL + passenger * NUM_STANDS + destination);
}

static int cell_in(int scene) {
  return scene / SCENES_PER_CELL;
}
static int passenger_in(int scene) {
  return scene % SCENES_PER_CELL / NUM_STANDS;
}
static int destination_in(int scene) {
  return scene % NUM_STANDS;
}

static void reset(state* self, shoal_env_call* call) {
  const town* model = call->data->model;
  *self = (state){(uint16_t)draw_start(call->random, model->starts, NUM_STARTS), CERTAIN, SOUTH};
  if (shoal_env_option(call, FICKLE_PASSENGER) == 0) return;
  double draw = shoal_random_uniform(call->random, 0, 1);
  self->is_fickle = draw < shoal_env_option(call, FICKLE_PROBABILITY);
}

static void step(state* self, const int32_t* action, shoal_env_call* call) {
  const town* model = call->data->model;
  int before = (int)within(self->scene, NUM_SCENES);
  const effect* done = &model->effects[before][*action];
  uint32_t way = draw_way(call->random, &model->odds);  // the reference draws even when it is dry
  int after = done->scene[way];

  if (self->is_fickle && passenger_in(before) == ABOARD && cell_in(after) != cell_in(before)) {
    int other = shoal_random_integer(call->random, 0, NUM_STANDS - 1);
    after = scene_of(cell_in(after), ABOARD, other + (other >= destination_in(before)));
    self->is_fickle = false;
  }

  // masks, as a branch on the action would mispredict
  uint32_t if_driving = -(uint32_t)(*action < PICK_UP);
  uint32_t if_skidding = if_driving & -(uint32_t)model->is_rainy;
  self->heading = (uint8_t)(((uint32_t)*action & if_driving) | (self->heading & ~if_driving));
  self->way = (uint8_t)((way & if_skidding) | (CERTAIN & ~if_skidding));
  self->scene = (uint16_t)after;
  call->reward = done->reward;
  call->terminated = done->delivers;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const town* model = data->model;
  const state* rows = (const state*)data->state[0] + first;
  bool is_envpool = data->options[ENVPOOL].number != 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t scene = within(rows[i].scene, NUM_SCENES);
    put_integer(outputs[0], i, scene, is_envpool);
    put_chance(outputs[1], i, &model->odds, rows[i].way, is_envpool);
    memcpy((int8_t*)outputs[2] + i * NUM_ACTIONS, model->masks[scene], NUM_ACTIONS);
  }
}

static int cell_after(int cell, int heading) {
  if (heading == SOUTH && cell + SIDE < NUM_CELLS) return cell + SIDE;
  if (heading == NORTH && cell >= SIDE) return cell - SIDE;
  if (heading == EAST && cell % SIDE < SIDE - 1 && !has_wall_to_east[cell]) return cell + 1;
  if (heading == WEST && cell % SIDE > 0 && !has_wall_to_east[cell - 1]) return cell - 1;
  return cell;
}

// A taxi that is blocked does not skid.
static effect drive(int scene, int heading, bool is_rainy) {
  static const int headings[][NUM_WAYS] = {
      {SOUTH, EAST, WEST}, {NORTH, WEST, EAST}, {EAST, NORTH, SOUTH}, {WEST, SOUTH, NORTH}};
  int cell = cell_in(scene);
  bool may_skid = is_rainy && cell_after(cell, heading) != cell;
  effect done = {.reward = -1};
  for (int way = 0; way < NUM_WAYS; way++) {
    int next = cell_after(cell, may_skid ? headings[heading][way] : heading);
    done.scene[way] = scene_of(next, passenger_in(scene), destination_in(scene));
  }
  return done;
}

static effect serve(int scene, int action) {
  int stand = 0;
  while (stand < NUM_STANDS && stands[stand] != cell_in(scene)) stand++;
  int from = action == PICK_UP ? stand : ABOARD;
  int to = action == PICK_UP ? ABOARD : stand;
  if (stand == NUM_STANDS || passenger_in(scene) != from) {
    return (effect){{(uint16_t)scene, (uint16_t)scene, (uint16_t)scene}, -10};
  }
  uint16_t after = scene_of(cell_in(scene), to, destination_in(scene));
  bool delivers = to == destination_in(scene);
  return (effect){{after, after, after}, delivers ? 20 : -1, delivers};
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  town* model = *made = malloc(sizeof *model);
  if (!model) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the map");
  double success = options[RAINY_PROBABILITY].number;
  model->odds = odds_of(success, (1 - success) / 2, (1 - success) / 2);
  model->is_rainy = options[IS_RAINY].number != 0;

  start* next_start = model->starts;
  for (int scene = 0; scene < NUM_SCENES; scene++) {
    for (int action = 0; action < NUM_ACTIONS; action++) {
      effect done = action < PICK_UP ? drive(scene, action, model->is_rainy) : serve(scene, action);
      model->effects[scene][action] = done;
      model->masks[scene][action] = (int8_t)(done.scene[0] != scene);
    }
    int passenger = passenger_in(scene);
    if (passenger != ABOARD && passenger != destination_in(scene)) {
      next_start++->state = (uint32_t)scene;
    }
  }
  share_evenly(model->starts, NUM_STARTS);
  if (options[ENVPOOL].number != 0) narrow_outputs(layout);
  return SHOAL_OK;
}

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "Taxi",
    .layout.state[0].parts = parts,
    .layout.outputs = {
        {"obs", SHOAL_INT64, .choices = NUM_SCENES},
        {"prob", SHOAL_FLOAT64, .is_info = true},
        {"action_mask", SHOAL_INT8, {NUM_ACTIONS}, .range = {0, 1}, .is_info = true}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_ACTIONS},
    .options = {[IS_RAINY] = {"is_rainy", 0, 0, 1, .whole = true},
                [RAINY_PROBABILITY] = {"rainy_probability", 0.8, 0, 1},
                [FICKLE_PASSENGER] = {"fickle_passenger", 0, 0, 1, .whole = true},
                [FICKLE_PROBABILITY] = {"fickle_probability", 0.3, 0, 1},
                [ENVPOOL] = {"_envpool", 0, 0, 1, .whole = true}},
    .observe = observe,
    .open = open_model,
    .close = free,
    .step_nanos = 10,
);
// clang-format on
