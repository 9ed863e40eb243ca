// The env around a game of Pgx's: its keys, its outputs, its named state, and the illegal-move
// rule.
//
// A game's file includes turn.h, defines what follows, includes this file, and ends with PGX_ENV.
// tic_tac_toe.c is the shortest.
//
//   enum { PLAYERS = 2, ACTIONS = 9 };
//   #define OBS_SHAPE 3, 3, 2
//   #define ILLEGAL_MOVE_PENALTY 1.0     optional; that is the default
//   #define HAS_CHANCE_MOVES 1           if `play` draws from its key
//   #define HAS_DEAL 1                   if a reset draws cards or dice, besides the first player
//   typedef bool obs_value;              or int32_t or float
//   typedef struct state { pgx_turn turn; ... } state;
//
//   draw_deal    with HAS_DEAL, draws them as one word; it has no branch, so that it vectorises
//   start        sets up a state as Pgx's `init(key)` does; it is zeros but for the first player
//   is_legal     says whether the player to move may take an action
//   play         takes a legal action, moves the turn on, and gives any rewards and the end
//   write_mask   writes `is_legal` of every action
//   write_obs    writes all that one player sees
//
//   parts, fields             the state's members for snapshots, and its named state
//   get_field, set_fields     read and write the game's own fields
//
// The state may be any bytes. The functions must then stay within their arrays, and return.

#ifndef SHOAL_ENVS_PGX_OUTLINE_H_
#define SHOAL_ENVS_PGX_OUTLINE_H_

#ifndef HAS_CHANCE_MOVES
#define HAS_CHANCE_MOVES 0
#endif
#define SHOAL_STEPS_TAKE_KEYS HAS_CHANCE_MOVES

#include <string.h>

#include "base/dtype.h"
#include "envs/keyed.h"
#include "envs/pgx/turn.h"

#ifndef ILLEGAL_MOVE_PENALTY
#define ILLEGAL_MOVE_PENALTY 1.0
#endif

#ifndef HAS_DEAL
#define HAS_DEAL 0
#define draw_deal(key) 0
#endif

// The options. `_fields_as_info` is for adapters whose infos show the state, even under JAX.
enum { OBS_PER_PLAYER, FIELDS_AS_INFO };

// The outputs. With `_fields_as_info`, the game's own fields follow in their order.
enum { OBS, CURRENT_PLAYER, LEGAL_ACTIONS, FIRST_FIELD_INFO };

static int32_t current_player(const state* self) {
  return pgx_mover(self->turn) % PLAYERS;
}

//------------------------------------------- episodes --------------------------------------------

// Draws the player who moves first. This is bernoulli(key, 0.5), whose uniform draw is below a half
// if its top bit is clear.
static inline uint32_t draw_first_player(shoal_key key) {
  return PLAYERS > 1 ? ~shoal_key_bits(HAS_DEAL ? shoal_key_child(key, 0) : key, 0) >> 31 : 0;
}

static void start_game(state* self, uint32_t first_player, pgx_draws draws) {
  memset(self, 0, sizeof *self);
  self->turn.player = (uint8_t)first_player;
  start(self, draws);
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  (void)call;
  start_game(self, draw_first_player(key), (pgx_draws){key, draw_deal(shoal_key_child(key, 1))});
}

// Resets a group of rows. A short game spends half of its time in the hashes of its
// resets, so those of a whole group are in one loop, which vectorises.
__attribute__((flatten)) static void reset_group(const shoal_data* data, const size_t* rows,
                                                 size_t count, const shoal_option* options) {
  (void)options;
  uint32_t keys[2][SHOAL_MAX_GROUP_SIZE_] = {{0}};
  for (size_t i = 0; i < count; i++) {
    const shoal_key* key = shoal_keys_at(data, SHOAL_RESET_KEY, rows[i]);
    keys[0][i] = key->words[0], keys[1][i] = key->words[1];
  }

  uint32_t next_keys[2][SHOAL_MAX_GROUP_SIZE_];
  uint32_t players[SHOAL_MAX_GROUP_SIZE_];
  uint32_t deals[SHOAL_MAX_GROUP_SIZE_];
  for (size_t i = 0; i < SHOAL_MAX_GROUP_SIZE_; i++) {
    shoal_key key = {{keys[0][i], keys[1][i]}};
    shoal_key next = shoal_next_reset_key(key);
    next_keys[0][i] = next.words[0], next_keys[1][i] = next.words[1];
    players[i] = draw_first_player(key);
    deals[i] = draw_deal(shoal_key_child(key, 1));
  }

  for (size_t i = 0; i < count; i++) {
    *shoal_keys_at(data, SHOAL_RESET_KEY, rows[i]) =
        (shoal_key){{next_keys[0][i], next_keys[1][i]}};
    start_game((state*)data->state[0] + rows[i], players[i],
               (pgx_draws){{{keys[0][i], keys[1][i]}}, deals[i]});
  }
}

// An illegal move loses the game, and changes nothing on the board.
static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  if (is_legal(self, *action)) {
    play(self, *action, key, call);
  } else {
    for (int32_t player = 0; player < PLAYERS; player++) {
      call->rewards[player] = (player == current_player(self) ? -1 : 1) * ILLEGAL_MOVE_PENALTY;
    }
    call->terminated = true;
  }
  self->turn.is_over = call->terminated;
}

//-------------------------------------------- outputs --------------------------------------------

// Once a game is over every action counts as legal, so that a policy can normalise over the mask.
static void write_legal_actions(const state* self, bool* mask) {
  if (self->turn.is_over) {
    memset(mask, true, ACTIONS);
  } else {
    write_mask(self, mask);
  }
}

static size_t count_values(const int32_t* shape) {
  size_t count = 1;
  for (size_t axis = 0; axis < SHOAL_MAX_RANK && shape[axis]; axis++) count *= (size_t)shape[axis];
  return count;
}

static void write_field_infos(const state* games, size_t count, void* const* infos) {
  for (size_t field = PGX_FIRST_FIELD; fields[field].name; field++) {
    char* values = infos[field - PGX_FIRST_FIELD];
    size_t bytes = count_values(fields[field].shape) * shoal_dtype_size(fields[field].dtype);
    for (size_t i = 0; i < count; i++) get_field(games + i, field, values + i * bytes);
  }
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  bool is_per_player = data->options[OBS_PER_PLAYER].number != 0;
  const state* games = (const state*)data->state[0] + first;
  obs_value* obs = outputs[OBS];
  int32_t* movers = outputs[CURRENT_PLAYER];
  bool* masks = outputs[LEGAL_ACTIONS];
  for (size_t i = 0; i < count; i++) {
    movers[i] = current_player(games + i);
    write_legal_actions(games + i, masks + i * ACTIONS);
  }
  size_t size = count_values((const int32_t[SHOAL_MAX_RANK]){OBS_SHAPE});
  for (size_t i = 0; i < (is_per_player ? count * PLAYERS : count); i++) {
    const state* game = games + (is_per_player ? i / PLAYERS : i);
    write_obs(game, is_per_player ? (int32_t)(i % PLAYERS) : current_player(game), obs + i * size);
  }
  if (data->options[FIELDS_AS_INFO].number != 0) {
    write_field_infos(games, count, outputs + FIRST_FIELD_INFO);
  }
}

static void lay_out_field_infos(shoal_field* infos) {
  for (const shoal_field* field = fields + PGX_FIRST_FIELD; field->name; field++, infos++) {
    *infos = *field;
    infos->is_info = true;
  }
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  (void)model, (void)error;
  if (options[OBS_PER_PLAYER].number != 0) {
    const int32_t shape[SHOAL_MAX_RANK] = {PLAYERS, OBS_SHAPE};
    memcpy(layout->outputs[OBS].shape, shape, sizeof shape);
  }
  if (options[FIELDS_AS_INFO].number != 0) lay_out_field_infos(layout->outputs + FIRST_FIELD_INFO);
  return SHOAL_OK;
}

//------------------------------------------ named state ------------------------------------------

static void get(const shoal_data* data, size_t row, size_t field, void* value) {
  const state* self = (const state*)data->state[0] + row;
  switch (field) {
    case PGX_CURRENT_PLAYER: *(int32_t*)value = current_player(self); break;
    case PGX_LEGAL_ACTION_MASK: write_legal_actions(self, value); break;
    default: get_field(self, field, value);
  }
}

static void set(const shoal_data* data, size_t row, const void* const* values) {
  state* self = (state*)data->state[0] + row;
  const int32_t* player = values[PGX_CURRENT_PLAYER];
  if (player) self->turn.player = (uint8_t)*player;
  set_fields(self, values);
}

// Defines the file's env, from further members of its shoal_env, such as `step_nanos`.
// clang-format off
#define PGX_ENV(...)                                                                         \
  SHOAL_KEYED_ENV(state,                                                                     \
      .layout.state[0].parts = parts,                                                        \
      .layout.num_players = PLAYERS,                                                         \
      .layout.outputs[OBS].name = "obs",                                                     \
      .layout.outputs[OBS].dtype =                                                           \
          _Generic((obs_value)0, bool: SHOAL_BOOL, int32_t: SHOAL_INT32, float: SHOAL_FLOAT32), \
      .layout.outputs[OBS].shape = {OBS_SHAPE},                                              \
      .layout.outputs[CURRENT_PLAYER] = {"current_player", SHOAL_INT32, .is_info = true},    \
      .layout.outputs[LEGAL_ACTIONS] =                                                       \
          {"legal_action_mask", SHOAL_BOOL, {ACTIONS}, .is_info = true},                     \
      .layout.action = {"action", SHOAL_INT32, .choices = ACTIONS},                          \
      .layout.fields = fields,                                                               \
      .options[OBS_PER_PLAYER] = {"obs_per_player", 0, 0, 1, .whole = true},                 \
      .options[FIELDS_AS_INFO] = {"_fields_as_info", 0, 0, 1, .whole = true},                \
      .reset_group_ = reset_group, .observe = observe, .open = open_model,                   \
      .get = get, .set = set, __VA_ARGS__)
// clang-format on

#endif  // SHOAL_ENVS_PGX_OUTLINE_H_
