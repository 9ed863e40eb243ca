// Taxi: pick a passenger up at one of four locations on a 5 by 5 grid, and drop them off at
// another. Reference: Gymnasium's TaxiEnv.

#include <stdlib.h>
#include <string.h>

#include "shoal/plain.h"
#include "tabular.h"

typedef struct state {
  uint16_t encoded;    // the observation: taxi, passenger and destination; see encode
  uint8_t outcome;     // of the last move, for info["prob"]
  uint8_t heading;     // the last driving action; only for rendering
  uint16_t is_fickle;  // the passenger will change destination when first driven
} state;

static const shoal_part parts[] = {{"scene", SHOAL_UINT16, offsetof(state, encoded), 1},
                                   {"way", SHOAL_UINT8, offsetof(state, outcome), 1},
                                   {"heading", SHOAL_UINT8, offsetof(state, heading), 1},
                                   {"is_fickle", SHOAL_UINT16, offsetof(state, is_fickle), 1},
                                   {NULL}};

enum { IS_RAINY, RAINY_PROBABILITY, FICKLE_PASSENGER, FICKLE_PROBABILITY, ENVPOOL };
enum { SOUTH, NORTH, EAST, WEST, PICK_UP, DROP_OFF, NUM_ACTIONS };
enum {
  SIDE = 5,
  NUM_CELLS = SIDE * SIDE,
  NUM_LOCATIONS = 4,
  IN_TAXI = NUM_LOCATIONS,  // a passenger is at a location, or here
  STATES_PER_CELL = (NUM_LOCATIONS + 1) * NUM_LOCATIONS,
  NUM_STATES = NUM_CELLS * STATES_PER_CELL,
  NUM_STARTS = NUM_CELLS * NUM_LOCATIONS * (NUM_LOCATIONS - 1),
};

// The cells of the red, green, yellow and blue locations. A cell is row * SIDE + column.
static const int locations[NUM_LOCATIONS] = {0, 4, 20, 23};
static const bool has_wall_to_east[NUM_CELLS] = {
    [1] = true, [6] = true, [15] = true, [17] = true, [20] = true, [22] = true};

// The result of one action in one state.
typedef struct transition {
  uint16_t encoded[NUM_OUTCOMES];  // the next state: as intended, or after a slip left or right
  int8_t reward;
  bool delivers;  // the passenger has arrived, which ends the episode
} transition;

typedef struct taxi_model {
  outcome_probs probs;
  bool is_rainy;
  transition transitions[NUM_STATES][NUM_ACTIONS];
  int8_t action_masks[NUM_STATES][NUM_ACTIONS];  // 1 where the action changes the state
  start_state starts[NUM_STARTS];
} taxi_model;

static uint16_t encode(int cell, int passenger, int destination) {
  return (uint16_t)(cell * STATES_PER_CELL + passenger * NUM_LOCATIONS + destination);
}

static int decode_cell(int encoded) {
  return encoded / STATES_PER_CELL;
}
static int decode_passenger(int encoded) {
  return encoded % STATES_PER_CELL / NUM_LOCATIONS;
}
static int decode_destination(int encoded) {
  return encoded % NUM_LOCATIONS;
}

static void reset(state* self, shoal_env_call* call) {
  const taxi_model* model = call->data->model;
  *self =
      (state){(uint16_t)draw_start(call->random, model->starts, NUM_STARTS), DETERMINISTIC, SOUTH};
  if (shoal_env_option(call, FICKLE_PASSENGER) == 0) return;
  double draw = shoal_random_uniform(call->random, 0, 1);
  self->is_fickle = draw < shoal_env_option(call, FICKLE_PROBABILITY);
}

static void step(state* self, const int32_t* action, shoal_env_call* call) {
  const taxi_model* model = call->data->model;
  int before = (int)safe_index(self->encoded, NUM_STATES);
  const transition* result = &model->transitions[before][*action];
  uint32_t outcome = draw_outcome(call->random, &model->probs);  // the reference always draws
  int after = result->encoded[outcome];

  // a snapshot may bring a fickle passenger into an env that has none
  if (self->is_fickle && shoal_env_option(call, FICKLE_PASSENGER) != 0 &&
      decode_passenger(before) == IN_TAXI && decode_cell(after) != decode_cell(before)) {
    int other = shoal_random_integer(call->random, 0, NUM_LOCATIONS - 1);
    after = encode(decode_cell(after), IN_TAXI, other + (other >= decode_destination(before)));
    self->is_fickle = false;
  }

  // bit masks, as a branch on the action would mispredict
  uint32_t if_driving = -(uint32_t)(*action < PICK_UP);
  uint32_t if_rainy_move = if_driving & -(uint32_t)model->is_rainy;
  self->heading = (uint8_t)(((uint32_t)*action & if_driving) | (self->heading & ~if_driving));
  self->outcome = (uint8_t)((outcome & if_rainy_move) | (DETERMINISTIC & ~if_rainy_move));
  self->encoded = (uint16_t)after;
  call->reward = result->reward;
  call->terminated = result->delivers;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const taxi_model* model = data->model;
  const state* rows = (const state*)data->state[0] + first;
  bool is_envpool = data->options[ENVPOOL].number != 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t encoded = safe_index(rows[i].encoded, NUM_STATES);
    put_integer(outputs[0], i, encoded, is_envpool);
    put_prob(outputs[1], i, &model->probs, rows[i].outcome, is_envpool);
    memcpy((int8_t*)outputs[2] + i * NUM_ACTIONS, model->action_masks[encoded], NUM_ACTIONS);
  }
}

enum { FIELD_S, FIELD_FICKLE_STEP };
static const shoal_field fields[] = {
    {"s", SHOAL_INT64, .choices = NUM_STATES}, {"fickle_step", SHOAL_BOOL}, {NULL}};

static void get(const shoal_data* data, size_t row, size_t field, void* value) {
  const state* self = (const state*)data->state[0] + row;
  if (field == FIELD_S) *(int64_t*)value = safe_index(self->encoded, NUM_STATES);
  if (field == FIELD_FICKLE_STEP) *(uint8_t*)value = self->is_fickle != 0;
}

static void set(const shoal_data* data, size_t row, const void* const* values) {
  state* self = (state*)data->state[0] + row;
  if (values[FIELD_S]) self->encoded = (uint16_t) * (const int64_t*)values[FIELD_S];
  if (values[FIELD_FICKLE_STEP]) self->is_fickle = *(const uint8_t*)values[FIELD_FICKLE_STEP];
}

// Returns the cell that a move leads to, which is the same cell if a wall or the edge blocks it.
static int cell_after(int cell, int heading) {
  if (heading == SOUTH && cell + SIDE < NUM_CELLS) return cell + SIDE;
  if (heading == NORTH && cell >= SIDE) return cell - SIDE;
  if (heading == EAST && cell % SIDE < SIDE - 1 && !has_wall_to_east[cell]) return cell + 1;
  if (heading == WEST && cell % SIDE > 0 && !has_wall_to_east[cell - 1]) return cell - 1;
  return cell;
}

// Returns the transition of a driving action. If the intended move is blocked, the taxi cannot
// slip.
static transition drive(int encoded, int heading, bool is_rainy) {
  static const int headings[][NUM_OUTCOMES] = {
      {SOUTH, EAST, WEST}, {NORTH, WEST, EAST}, {EAST, NORTH, SOUTH}, {WEST, SOUTH, NORTH}};
  int cell = decode_cell(encoded);
  bool may_slip = is_rainy && cell_after(cell, heading) != cell;
  transition result = {.reward = -1};
  for (int outcome = 0; outcome < NUM_OUTCOMES; outcome++) {
    int next = cell_after(cell, may_slip ? headings[heading][outcome] : heading);
    result.encoded[outcome] = encode(next, decode_passenger(encoded), decode_destination(encoded));
  }
  return result;
}

static transition pick_up_or_drop_off(int encoded, int action) {
  int location = 0;
  while (location < NUM_LOCATIONS && locations[location] != decode_cell(encoded)) location++;
  int from = action == PICK_UP ? location : IN_TAXI;
  int to = action == PICK_UP ? IN_TAXI : location;
  if (location == NUM_LOCATIONS || decode_passenger(encoded) != from) {
    return (transition){{(uint16_t)encoded, (uint16_t)encoded, (uint16_t)encoded}, -10};
  }
  uint16_t after = encode(decode_cell(encoded), to, decode_destination(encoded));
  bool delivers = to == decode_destination(encoded);
  return (transition){{after, after, after}, delivers ? 20 : -1, delivers};
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  taxi_model* model = *made = malloc(sizeof *model);
  if (!model) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the map");
  double success = options[RAINY_PROBABILITY].number;
  model->is_rainy = options[IS_RAINY].number != 0;
  model->probs = make_probs(model->is_rainy, success, (1 - success) / 2, (1 - success) / 2);

  start_state* next_start = model->starts;
  for (int encoded = 0; encoded < NUM_STATES; encoded++) {
    for (int action = 0; action < NUM_ACTIONS; action++) {
      transition result = action < PICK_UP ? drive(encoded, action, model->is_rainy)
                                           : pick_up_or_drop_off(encoded, action);
      model->transitions[encoded][action] = result;
      model->action_masks[encoded][action] = (int8_t)(result.encoded[0] != encoded);
    }
    int passenger = decode_passenger(encoded);
    if (passenger != IN_TAXI && passenger != decode_destination(encoded)) {
      next_start++->state = (uint32_t)encoded;
    }
  }
  make_uniform(model->starts, NUM_STARTS);
  if (options[ENVPOOL].number != 0) use_32bit_outputs(layout);
  return SHOAL_OK;
}

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "Taxi",
    .layout.state[0].parts = parts,
    .layout.outputs = {
        {"obs", SHOAL_INT64, .choices = NUM_STATES},
        {"prob", SHOAL_FLOAT64, .is_info = true},
        {"action_mask", SHOAL_INT8, {NUM_ACTIONS}, .range = {0, 1}, .is_info = true}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_ACTIONS},
    .layout.fields = fields,
    .options = {[IS_RAINY] = {"is_rainy", 0, 0, 1, .whole = true},
                [RAINY_PROBABILITY] = {"rainy_probability", 0.8, 0, 1},
                [FICKLE_PASSENGER] = {"fickle_passenger", 0, 0, 1, .whole = true},
                [FICKLE_PROBABILITY] = {"fickle_probability", 0.3, 0, 1},
                [ENVPOOL] = {"_envpool", 0, 0, 1, .whole = true}},
    .observe = observe,
    .get = get,
    .set = set,
    .open = open_model,
    .close = free,
    .step_nanos = 10,
);
// clang-format on
