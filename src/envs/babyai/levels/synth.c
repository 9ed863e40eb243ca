// The levels that draw their instruction from the whole grammar, up to BossLevel. Reference:
// minigrid's LevelGen, and its subclasses.

#include "envs/babyai/clauses.h"
#include "envs/babyai/levels.h"

enum { DESCRIBING_RETRIES = 100 };  // the reference's

//--------------------------------------- the instruction -----------------------------------------

static int draw_choice(baby_builder* builder, const baby_choices* choices) {
  return choices->items[baby_draw(builder, choices->count)];
}

// Returns a description that something fits, with a type from `first` to `last`.
static baby_description draw_description(baby_builder* builder, int first, int last) {
  // no color, and then the colors in alphabetical order
  static const uint8_t colors[] = {ANY_COLOR, BLUE, GREEN, GREY, PURPLE, RED, YELLOW};
  for (int tries = 0; tries <= DESCRIBING_RETRIES && shoal_grid_may_try(builder->scene); tries++) {
    baby_description drawn = {.color = colors[baby_draw(builder, sizeof colors)]};
    drawn.type = (uint8_t)(first + baby_draw(builder, last - first + 1));
    if (builder->level->locations && baby_draw_bool(builder)) {
      drawn.location = (uint8_t)(ON_THE_LEFT + baby_draw(builder, 4));
    }
    if (shoal_baby_anything_fits(builder, drawn, !builder->level->implicit_unlock)) return drawn;
  }
  shoal_baby_reject(builder, "nothing was found to describe");
  return (baby_description){0};
}

static void draw_clause(baby_builder* builder, size_t clause) {
  int verb = draw_choice(builder, &builder->level->action_kinds);
  bool takes_doors = verb == VERB_GO_TO || verb == VERB_OPEN;
  baby_description object =
      draw_description(builder, verb == VERB_OPEN ? A_DOOR : A_BOX, takes_doors ? A_DOOR : A_KEY);
  if (verb == VERB_PUT_NEXT) {
    baby_set_put_next(builder, clause, object, draw_description(builder, A_BOX, A_DOOR));
  } else {
    baby_set_clause(builder, clause, verb, object);
  }
}

static void draw_part(baby_builder* builder, size_t first_clause, int form) {
  draw_clause(builder, first_clause);
  if (form == FORM_AND) draw_clause(builder, first_clause + 1);
}

static void draw_instruction(baby_builder* builder) {
  int form = draw_choice(builder, &builder->level->instr_kinds);
  if (form != FORM_SEQUENCE) {
    draw_part(builder, 0, form);
    return;
  }
  draw_part(builder, 0, baby_draw_bool(builder) ? FORM_CLAUSE : FORM_AND);
  draw_part(builder, BABY_SECOND_PART, baby_draw_bool(builder) ? FORM_CLAUSE : FORM_AND);
  builder->task->instruction.is_reversed = !baby_draw_bool(builder);
}

//------------------------------------------- the maze --------------------------------------------

static void lock_any_room(baby_builder* builder) {
  while (shoal_grid_may_try(builder->scene)) {
    grid_point room = shoal_baby_draw_room(builder, baby_any_room);
    int direction = baby_draw(builder, GRID_NUM_DIRECTIONS);
    if (!shoal_rooms_can_add_door(&builder->rooms, room, direction)) continue;
    shoal_baby_lock_room(builder, room, direction);
    return;
  }
}

static void generate(baby_builder* builder) {
  const baby_level* level = builder->level;
  if (shoal_random_uniform(builder->scene->random, 0, 1) < level->locked_room_prob) {
    lock_any_room(builder);
  }
  baby_connect(builder);
  shoal_baby_add_distractors(builder, baby_any_room, level->num_dists, ANY_OBJECTS, NULL);
  shoal_baby_place_agent_outside_lock(builder);
  if (!level->unblocking) baby_require_reach(builder);
  draw_instruction(builder);
}

//------------------------------------------ the levels -------------------------------------------

// Each class fixes some of LevelGen's keywords, and leaves the rest as options.
// clang-format off
#define ALL_VERBS .action_kinds = {4, {VERB_GO_TO, VERB_PICK_UP, VERB_OPEN, VERB_PUT_NEXT}}
#define ONLY_VERB(verb) .action_kinds = {1, {verb}}
#define ALL_FORMS .instr_kinds = {3, {FORM_CLAUSE, FORM_AND, FORM_SEQUENCE}}
#define ONE_CLAUSE .instr_kinds = {1, {FORM_CLAUSE}}

#define MAZE_OPTIONS BABY_ROOMS(1), BABY_NUM_DISTS(18, 0)
#define LOCK_OPTION {"locked_room_prob", 0.5}
#define VERBS_OPTION {"action_kinds", .is_text = true}
#define FORMS_OPTION {"instr_kinds", .is_text = true}
#define DIFFICULTY_OPTIONS GRID_FLAG("locations", 1), GRID_FLAG("unblocking", 1)
#define IMPLICIT_OPTION GRID_FLAG("implicit_unlock", 1)
// clang-format on

BABY_ENV(go_to_seq, BABY_LEVEL(generate, ONLY_VERB(VERB_GO_TO), ALL_FORMS), MAZE_OPTIONS,
         IMPLICIT_OPTION, FORMS_OPTION);

BABY_ENV(pickup_loc,
         BABY_LEVEL(generate, BABY_ONE_ROOM, .num_dists = 8, .locations = true,
                    ONLY_VERB(VERB_PICK_UP), ONE_CLAUSE),
         BABY_ROOM_SIZE(8), IMPLICIT_OPTION);

BABY_ENV(synth, BABY_LEVEL(generate, .unblocking = true, ALL_VERBS, ONE_CLAUSE), MAZE_OPTIONS,
         LOCK_OPTION, VERBS_OPTION);

BABY_ENV(synth_loc,
         BABY_LEVEL(generate, .locations = true, .unblocking = true, ALL_VERBS, ONE_CLAUSE),
         MAZE_OPTIONS, LOCK_OPTION, VERBS_OPTION);

BABY_ENV(synth_seq,
         BABY_LEVEL(generate, .locations = true, .unblocking = true, ALL_VERBS, ALL_FORMS),
         MAZE_OPTIONS, LOCK_OPTION, VERBS_OPTION, FORMS_OPTION);

BABY_ENV(mini_boss_level,
         BABY_LEVEL(generate, .room_size = 5, .num_rows = 2, .num_cols = 2, .num_dists = 7,
                    .locked_room_prob = 0.25, ALL_VERBS, ALL_FORMS),
         DIFFICULTY_OPTIONS, IMPLICIT_OPTION, VERBS_OPTION, FORMS_OPTION);

BABY_ENV(boss_level, BABY_LEVEL(generate, ALL_VERBS, ALL_FORMS), MAZE_OPTIONS, LOCK_OPTION,
         DIFFICULTY_OPTIONS, IMPLICIT_OPTION, VERBS_OPTION, FORMS_OPTION);

BABY_ENV(boss_level_no_unlock, BABY_LEVEL(generate, ALL_VERBS, ALL_FORMS), MAZE_OPTIONS,
         DIFFICULTY_OPTIONS, VERBS_OPTION, FORMS_OPTION);
