// The rules of a BabyAI step: Minigrid's action, and then the reference's verifier.
//
// A clause succeeds at the step at which the agent:
//
//   go to     faces a position of its description
//   pick up   picks up one of its objects
//   open      toggles one of its doors, which is then open
//   put next  drops an object of its first description beside a position of its second
//
// A part succeeds when each of its clauses has, in any order. Of two parts, the later is checked
// only from the step at which the earlier succeeds.
//
// With the option done_actions, the agent must also say so: a clause succeeds at a DONE action that
// follows such a step, and fails at any other. A part fails when all of its clauses fail at once.

#ifndef SHOAL_ENVS_BABYAI_VERIFIER_H_
#define SHOAL_ENVS_BABYAI_VERIFIER_H_

#include "envs/babyai/instruction.h"

enum { BABY_DONE_ACTIONS = GRID_OWN_OPTIONS };  // the option's index

// Returns the clauses of the part that is to be done first.
static inline unsigned baby_earlier_clauses(const baby_instruction* instruction) {
  return instruction->is_reversed ? 3U << BABY_SECOND_PART : 3U;
}

// The plan's `act`, and its extension's `follow_edit`.
grid_outcome shoal_baby_act(grid_scene* scene, int action);
void shoal_baby_follow_edit(grid_scene* scene, const int16_t* origins);

#endif  // SHOAL_ENVS_BABYAI_VERIFIER_H_
