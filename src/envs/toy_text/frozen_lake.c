// FrozenLake: cross slippery ice to the goal without falling into a hole. Reference: Gymnasium's
// FrozenLakeEnv.

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "shoal/plain.h"
#include "tabular.h"

typedef struct state {
  uint32_t cell;     // row * width + column
  uint32_t outcome;  // of the last move, for info["prob"]
} state;

static const shoal_part parts[] = {{"cell", SHOAL_UINT32, offsetof(state, cell), 1},
                                   {"way", SHOAL_UINT32, offsetof(state, outcome), 1},
                                   {NULL}};

enum { MAP_NAME, DESC, IS_SLIPPERY, SUCCESS_RATE, REWARD_SCHEDULE, ENVPOOL, ENVPOOL_SIZE };
enum { LEFT, DOWN, RIGHT, UP, NUM_ACTIONS };
enum { GOAL, HOLE, FROZEN, NUM_TILE_TYPES };  // the tile types, in the order of reward_schedule
enum { MAX_CELLS = 1 << 24 };

static const char small_map[] = "SFFF/FHFH/FFFH/HFFG";
static const char large_map[] =
    "SFFFFFFF/FFFFFFFF/FFFHFFFF/FFFFFHFF/FFFHFFFF/FHHFFFHF/FHFFHFHF/FFFHFFFG";

typedef struct tile {
  uint32_t neighbour[NUM_ACTIONS];  // the cell that a move in each direction leads to
  uint32_t type;
} tile;

// The model: the parsed map and its rules.
typedef struct lake {
  outcome_probs probs;
  double reward[NUM_TILE_TYPES];
  bool is_slippery;
  uint32_t num_cells;
  uint32_t num_starts;
  start_state* starts;
  shoal_field fields[2];  // the named state, whose space depends on the map
  tile tiles[];
} lake;

static void reset(state* self, shoal_env_call* call) {
  const lake* model = call->data->model;
  *self = (state){draw_start(call->random, model->starts, model->num_starts), DETERMINISTIC};
}

static void step(state* self, const int32_t* action, shoal_env_call* call) {
  const lake* model = call->data->model;
  const tile* here = &model->tiles[safe_index(self->cell, model->num_cells)];
  uint32_t outcome = draw_outcome(call->random, &model->probs);  // the reference always draws
  // one env may be stepped past its end, and draw_start may have fallen back on a hole or the goal
  if (here->type != FROZEN) {
    self->outcome = DETERMINISTIC;
    call->terminated = true;
    return;
  }

  uint32_t heading = (uint32_t)*action + (model->is_slippery ? outcome - 1 : 0);
  uint32_t cell = here->neighbour[heading % NUM_ACTIONS];
  uint32_t type = model->tiles[cell].type;
  *self = (state){cell, model->is_slippery ? outcome : DETERMINISTIC};
  call->reward = model->reward[type];
  call->terminated = type != FROZEN;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const lake* model = data->model;
  const state* rows = (const state*)data->state[0] + first;
  bool is_envpool = data->options[ENVPOOL].number != 0;
  for (size_t i = 0; i < count; i++) {
    put_integer(outputs[0], i, safe_index(rows[i].cell, model->num_cells), is_envpool);
    put_prob(outputs[1], i, &model->probs, rows[i].outcome, is_envpool);
  }
}

static void get(const shoal_data* data, size_t row, size_t field, void* value) {
  (void)field;
  const lake* model = data->model;
  *(int64_t*)value = safe_index(((const state*)data->state[0])[row].cell, model->num_cells);
}

static void set(const shoal_data* data, size_t row, const void* const* values) {
  ((state*)data->state[0])[row].cell = (uint32_t) * (const int64_t*)values[0];
}

// Returns the map that EnvPool's size or Gymnasium's name stands for, or NULL with an error.
static const char* find_map(const shoal_option* options, shoal_error* error) {
  double size = options[ENVPOOL_SIZE].number;
  const char* name = options[MAP_NAME].text ? options[MAP_NAME].text : "4x4";
  if (!isnan(size)) {
    if (size == 4 || size == 8) return size == 4 ? small_map : large_map;
    shoal_fail(error, SHOAL_BAD_VALUE, "size must be 4 or 8, not %g", size);
    return NULL;
  }
  if (strcmp(name, "4x4") == 0) return small_map;
  if (strcmp(name, "8x8") == 0) return large_map;
  shoal_fail(error, SHOAL_BAD_VALUE, "map_name must be '4x4' or '8x8', not '%s'", name);
  return NULL;
}

// Validates a map, which is rows of letters with slashes between them. As in the reference, any
// letter but S, H and G is ice.
static shoal_status check_map(const char* map, shoal_error* error) {
  size_t width = strcspn(map, "/");
  size_t row = 0;
  for (const char* line = map;; line += width + 1) {
    size_t length = strcspn(line, "/");
    size_t known = 0;
    while (known < length && line[known] >= ' ' && line[known] <= '~') known++;
    if (known < length) {
      return shoal_fail(error, SHOAL_BAD_VALUE,
                        "desc has a letter that is not printable ASCII in row %zu, column %zu", row,
                        known);
    }
    if (length != width) {
      return shoal_fail(error, SHOAL_BAD_VALUE,
                        "desc is ragged: row %zu has %zu letters, and row 0 has %zu", row, length,
                        width);
    }
    if (++row * width > MAX_CELLS) {
      return shoal_fail(error, SHOAL_BAD_VALUE, "desc has more than %d cells", MAX_CELLS);
    }
    if (!line[length]) break;
  }
  return strchr(map, 'S') ? SHOAL_OK : shoal_fail(error, SHOAL_BAD_VALUE, "desc has no start, S");
}

// Parses reward_schedule, which is three numbers with spaces between them.
static shoal_status read_rewards(const char* schedule, double* reward, shoal_error* error) {
  const char* at = schedule;
  int found = 0;
  for (char* end = NULL; found < NUM_TILE_TYPES; found++, at = end) {
    reward[found] = strtod(at, &end);
    if (end == at || isnan(reward[found])) break;
  }
  if (found == NUM_TILE_TYPES && !*at) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "reward_schedule must be three numbers, not '%s'",
                    schedule);
}

// Fills in the tiles and the initial states from a validated map.
static void parse_map(lake* model, const char* map, uint32_t width) {
  for (uint32_t cell = 0, column = 0; cell < model->num_cells; cell++, column++) {
    if (*map == '/') map++, column = 0;
    char letter = *map++;
    model->tiles[cell] = (tile){{[LEFT] = column > 0 ? cell - 1 : cell,
                                 [DOWN] = cell + width < model->num_cells ? cell + width : cell,
                                 [RIGHT] = column + 1 < width ? cell + 1 : cell,
                                 [UP] = cell >= width ? cell - width : cell},
                                FROZEN};
    if (letter == 'G') model->tiles[cell].type = GOAL;
    if (letter == 'H') model->tiles[cell].type = HOLE;
    if (letter == 'S') model->starts[model->num_starts++].state = cell;
  }
  make_uniform(model->starts, model->num_starts);
}

static void close_model(void* model) {
  free(((lake*)model)->starts);
  free(model);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  const char* map = options[DESC].text ? options[DESC].text : find_map(options, error);
  if (!map) return SHOAL_BAD_VALUE;
  const char* schedule = options[REWARD_SCHEDULE].text;
  double reward[NUM_TILE_TYPES] = {[GOAL] = 1};
  if (check_map(map, error) || (schedule && read_rewards(schedule, reward, error))) {
    return SHOAL_BAD_VALUE;
  }

  size_t width = strcspn(map, "/");
  size_t num_cells = (strlen(map) + 1) / (width + 1) * width;
  lake* model = malloc(sizeof *model + num_cells * sizeof(tile));
  start_state* starts = calloc(num_cells, sizeof *starts);
  if (!model || !starts) {
    free(model);
    free(starts);
    return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the map");
  }
  double success = options[SUCCESS_RATE].number;
  bool is_slippery = options[IS_SLIPPERY].number != 0;
  *model = (lake){make_probs(is_slippery, (1 - success) / 2, success, (1 - success) / 2),
                  {reward[GOAL], reward[HOLE], reward[FROZEN]},
                  is_slippery,
                  (uint32_t)num_cells,
                  .starts = starts,
                  .fields = {{"s", SHOAL_INT64, .choices = (int32_t)num_cells}}};
  parse_map(model, map, (uint32_t)width);
  *made = model;

  layout->fields = model->fields;
  layout->outputs[0].choices = (int32_t)num_cells;
  if (options[ENVPOOL].number != 0) use_32bit_outputs(layout);
  return SHOAL_OK;
}

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "FrozenLake",
    .layout.state[0].parts = parts,
    .layout.outputs = {{"obs", SHOAL_INT64}, {"prob", SHOAL_FLOAT64, .is_info = true}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_ACTIONS},
    .options = {[MAP_NAME] = {"map_name", .is_text = true, .must_match = true},
                [DESC] = {"desc", .is_text = true, .must_match = true},
                [IS_SLIPPERY] = {"is_slippery", 1, 0, 1, .whole = true},
                [SUCCESS_RATE] = {"success_rate", 1.0 / 3, 0, 1},
                [REWARD_SCHEDULE] = {"reward_schedule", .is_text = true, .must_match = true},
                [ENVPOOL] = {"_envpool", 0, 0, 1, .whole = true},
                [ENVPOOL_SIZE] = {"_size", NAN, .takes_none = true, .must_match = true}},
    .observe = observe,
    .get = get,
    .set = set,
    .open = open_model,
    .close = close_model,
    .step_nanos = 10,
);
// clang-format on
