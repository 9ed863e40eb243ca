// Nim: two players take stones from three heaps in turn, and whoever takes the last one wins.

#include "shoal/plain.h"

enum { HEAPS = 3, MOST_TAKEN = 3, ACTIONS = HEAPS * MOST_TAKEN };

typedef struct state {
  int32_t heaps[HEAPS];
  int32_t player;  // whose turn it is
  bool legal[ACTIONS];
} state;

// An action names a heap, and how many stones to take from it.
static int32_t heap_of(int32_t action) {
  return action / MOST_TAKEN;
}

static int32_t stones_of(int32_t action) {
  return action % MOST_TAKEN + 1;
}

// Updates the mask, and returns whether any move is left.
static bool find_moves(state* self) {
  bool has_any = false;
  for (int32_t action = 0; action < ACTIONS; action++) {
    self->legal[action] = stones_of(action) <= self->heaps[heap_of(action)];
    has_any |= self->legal[action];
  }
  return has_any;
}

static void reset(state* self, shoal_env_call* call) {
  for (int i = 0; i < HEAPS; i++) self->heaps[i] = shoal_random_integer(call->random, 1, 8);
  self->player = shoal_random_integer(call->random, 0, 2);
  find_moves(self);
}

// An illegal move loses the game.
static void step(state* self, const int32_t* action, shoal_env_call* call) {
  int32_t mover = self->player & 1;
  bool is_legal = self->legal[*action];
  if (is_legal) self->heaps[heap_of(*action)] -= stones_of(*action);
  self->player = !mover;

  call->terminated = !find_moves(self) || !is_legal;
  if (call->terminated) {
    call->rewards[mover] = is_legal ? 1 : -1;
    call->rewards[!mover] = -call->rewards[mover];
  }
}

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "Nim-v0",
    .layout.num_players = 2,
    .layout.outputs = {
        {"obs", SHOAL_INT32, {HEAPS}, .range = {0, 7}, SHOAL_MEMBER(state, heaps)},
        {"current_player", SHOAL_INT32, .is_info = true, SHOAL_MEMBER(state, player)},
        {"legal_action_mask", SHOAL_BOOL, {ACTIONS}, .is_info = true, SHOAL_MEMBER(state, legal)}},
    .layout.action = {"action", SHOAL_INT32, .choices = ACTIONS},
    .step_nanos = 20,
    .is_portable = true,
);
// clang-format on
