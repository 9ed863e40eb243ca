// CliffWalking: walk around a cliff to the goal, on a grid of 4 by 12 cells. Reference: Gymnasium's
// CliffWalkingEnv.

#include <stdlib.h>

#include "shoal/plain.h"
#include "tabular.h"

typedef struct state {
  uint8_t cell;     // row * WIDTH + column
  uint8_t outcome;  // of the last move, for info["prob"]
} state;

static const shoal_part parts[] = {{"cell", SHOAL_UINT8, offsetof(state, cell), 1},
                                   {"way", SHOAL_UINT8, offsetof(state, outcome), 1},
                                   {NULL}};

enum { IS_SLIPPERY, ENVPOOL };
enum { UP, RIGHT, DOWN, LEFT, NUM_ACTIONS };

// The cliff is the cells between the start and the goal.
enum { WIDTH = 12, NUM_CELLS = 4 * WIDTH, START = NUM_CELLS - WIDTH, GOAL = NUM_CELLS - 1 };

// Where a move ends, and its reward.
typedef struct move {
  uint8_t cell;
  int8_t reward;
} move;

typedef struct cliff_model {
  outcome_probs probs;
  bool is_slippery;
  move moves[NUM_CELLS][NUM_ACTIONS];
} cliff_model;

static void reset(state* self, shoal_env_call* call) {
  shoal_random_bits(call->random);  // the reference draws, although there is one start
  *self = (state){START, DETERMINISTIC};
}

static void step(state* self, const int32_t* action, shoal_env_call* call) {
  const cliff_model* model = call->data->model;
  uint32_t outcome = draw_outcome(call->random, &model->probs);  // the reference always draws
  uint32_t heading = (uint32_t)*action + (model->is_slippery ? outcome - 1 : 0);
  move made = model->moves[safe_index(self->cell, NUM_CELLS)][heading % NUM_ACTIONS];
  *self = (state){made.cell, model->is_slippery ? (uint8_t)outcome : DETERMINISTIC};
  call->reward = made.reward;
  call->terminated = made.cell == GOAL;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const cliff_model* model = data->model;
  const state* rows = (const state*)data->state[0] + first;
  bool is_envpool = data->options[ENVPOOL].number != 0;
  for (size_t i = 0; i < count; i++) {
    put_integer(outputs[0], i, safe_index(rows[i].cell, NUM_CELLS), is_envpool);
    put_prob(outputs[1], i, &model->probs, rows[i].outcome, is_envpool);
  }
}

static const shoal_field fields[] = {{"s", SHOAL_INT64, .choices = NUM_CELLS}, {NULL}};

static void get(const shoal_data* data, size_t row, size_t field, void* value) {
  (void)field;
  *(int64_t*)value = safe_index(((const state*)data->state[0])[row].cell, NUM_CELLS);
}

static void set(const shoal_data* data, size_t row, const void* const* values) {
  ((state*)data->state[0])[row].cell = (uint8_t) * (const int64_t*)values[0];
}

// Returns the result of a move. A step off the cliff costs 100, and leads back to the start.
static move move_from(int cell, int heading) {
  if (heading == UP && cell >= WIDTH) cell -= WIDTH;
  if (heading == RIGHT && cell % WIDTH < WIDTH - 1) cell++;
  if (heading == DOWN && cell + WIDTH < NUM_CELLS) cell += WIDTH;
  if (heading == LEFT && cell % WIDTH > 0) cell--;
  return cell > START && cell < GOAL ? (move){START, -100} : (move){(uint8_t)cell, -1};
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  cliff_model* model = *made = malloc(sizeof *model);
  if (!model) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the map");
  model->is_slippery = options[IS_SLIPPERY].number != 0;
  model->probs = make_probs(model->is_slippery, 1.0 / 3, 1.0 / 3, 1.0 / 3);
  for (int cell = 0; cell < NUM_CELLS; cell++) {
    for (int heading = 0; heading < NUM_ACTIONS; heading++) {
      model->moves[cell][heading] = move_from(cell, heading);
    }
  }
  if (options[ENVPOOL].number != 0) use_32bit_outputs(layout);
  return SHOAL_OK;
}

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "CliffWalking",
    .layout.state[0].parts = parts,
    .layout.outputs = {{"obs", SHOAL_INT64, .choices = NUM_CELLS},
                       {"prob", SHOAL_FLOAT64, .is_info = true}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_ACTIONS},
    .layout.fields = fields,
    .options = {[IS_SLIPPERY] = {"is_slippery", 0, 0, 1, .whole = true},
                [ENVPOOL] = {"_envpool", 0, 0, 1, .whole = true}},
    .observe = observe,
    .get = get,
    .set = set,
    .open = open_model,
    .close = free,
    .step_nanos = 6,
);
// clang-format on
