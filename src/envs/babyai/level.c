// Opening a BabyAI level: its options, its time limit and its state.

#include "envs/babyai/level.h"

#include <string.h>

#include "base/suggest.h"
#include "envs/babyai/builder.h"
#include "envs/babyai/verifier.h"

//------------------------------------------- options ---------------------------------------------

// clang-format off
#define MEMBER(name) {#name, offsetof(baby_level, name)}
static const struct {
  const char* name;
  size_t offset;
} whole_options[] = {
    MEMBER(room_size), MEMBER(num_rows), MEMBER(num_cols),
    MEMBER(num_dists), MEMBER(num_objs), MEMBER(objs_per_room), MEMBER(num_doors),
    MEMBER(debug), MEMBER(strict), MEMBER(distractors), MEMBER(doors_open), MEMBER(start_carrying),
    MEMBER(select_by), MEMBER(first_color), MEMBER(second_color), MEMBER(obj_type),
    MEMBER(locations), MEMBER(unblocking), MEMBER(implicit_unlock)};
// clang-format on

// The words of the two lists, from VERB_GO_TO and from FORM_CLAUSE.
static const char* const verb_words[] = {"goto", "pickup", "open", "putnext", NULL};
static const char* const form_words[] = {"action", "and", "seq", NULL};

static const char* word_at(const void* words, size_t index) {
  return ((const char* const*)words)[index];
}

// Reads a text option, if it is given, as words between commas. `first` is the first word's value.
static shoal_status read_choices(const shoal_option* option, const char* const* words, int first,
                                 baby_choices* choices, shoal_error* error) {
  if (!option->text) return SHOAL_OK;
  choices->count = 0;
  for (const char* rest = option->text; choices->count < BABY_MAX_CHOICES; rest++) {
    char word[32];
    size_t length = strcspn(rest, ",");
    (void)snprintf(word, sizeof word, "%.*s", (int)length, rest);
    int index = 0;
    while (words[index] && strcmp(words[index], word) != 0) index++;
    if (!words[index]) return shoal_fail_unknown(error, option->name, word, word_at, words);

    choices->items[choices->count++] = (uint8_t)(first + index);
    rest += length;
    if (!*rest) return SHOAL_OK;
  }
  return shoal_fail(error, SHOAL_BAD_VALUE, "option %s may have at most %d items", option->name,
                    BABY_MAX_CHOICES);
}

static shoal_status read_option(const shoal_option* option, baby_level* level, shoal_error* error) {
  if (strcmp(option->name, "action_kinds") == 0) {
    return read_choices(option, verb_words, VERB_GO_TO, &level->action_kinds, error);
  }
  if (strcmp(option->name, "instr_kinds") == 0) {
    return read_choices(option, form_words, FORM_CLAUSE, &level->instr_kinds, error);
  }
  if (strcmp(option->name, "locked_room_prob") == 0) level->locked_room_prob = option->number;
  for (size_t i = 0; i < sizeof whole_options / sizeof *whole_options; i++) {
    if (strcmp(option->name, whole_options[i].name) != 0) continue;
    int value = isnan(option->number) ? BABY_NONE : (int)option->number;
    memcpy((char*)level + whole_options[i].offset, &value, sizeof value);
  }
  return SHOAL_OK;
}

//---------------------------------------- the time limit -----------------------------------------

static int time_of_a_walk(const baby_level* level) {
  return level->room_size * level->room_size * level->num_rows * level->num_cols;
}

static bool has_choice(const baby_choices* choices, int item) {
  return memchr(choices->items, item, (size_t)choices->count) != NULL;
}

// Returns the greatest default max_steps of any of a level's episodes.
static int longest_time(const baby_level* level) {
  if (level->time_in_rooms) return level->time_in_rooms * level->room_size * level->room_size;
  int walks = level->num_walks ? level->num_walks : 1;
  if (has_choice(&level->action_kinds, VERB_PUT_NEXT)) walks = 2;
  int clauses = has_choice(&level->instr_kinds, FORM_SEQUENCE) ? BABY_MAX_CLAUSES
                : has_choice(&level->instr_kinds, FORM_AND)    ? 2
                                                               : 1;
  return clauses * walks * time_of_a_walk(level);
}

static int time_of_instruction(const grid_scene* scene) {
  const uint8_t* verbs = baby_task_of(scene)->instruction.verbs;
  int walks = 1 + (verbs[0] == VERB_PUT_NEXT);
  for (int i = 1; i < BABY_MAX_CLAUSES; i++) {
    walks += (verbs[i] != NO_CLAUSE) + (verbs[i] == VERB_PUT_NEXT);
  }
  return walks * time_of_a_walk(grid_own_model(scene));
}

//------------------------------------------- opening ---------------------------------------------

_Static_assert(sizeof(baby_task) == 43, "a task has no padding");

// clang-format off
#define PART(owner, member) \
  {#member, SHOAL_UINT8, offsetof(baby_task, owner) + offsetof(baby_##owner, member), \
   sizeof(((baby_##owner*)NULL)->member)}
static const shoal_part task_parts[] = {
    PART(instruction, verbs), PART(instruction, descriptions), PART(instruction, is_reversed),
    PART(instruction, strict),
    PART(progress, finished), PART(progress, started), PART(progress, fulfilled),
    PART(progress, has_moved), PART(progress, boxed),
    {NULL}};
// clang-format on

shoal_status shoal_baby_open(baby_level level, const shoal_env* env, const shoal_option* options,
                             shoal_layout* layout, void** model, shoal_error* error) {
  for (int i = GRID_OWN_OPTIONS; env->options[i].name; i++) {
    shoal_status status = read_option(&options[i], &level, error);
    if (status) return status;
  }

  // The lists only decide how episodes start. Without this, their hash would refuse a snapshot.
  layout->model_hash = 1;

  int width = grid_rooms_span(level.room_size, level.num_cols);
  int height = grid_rooms_span(level.room_size, level.num_rows);
  grid_extension extension = {
      {[BABY_TASK] = {"task", SHOAL_UINT8, {sizeof(baby_task)}, .parts = task_parts},
       [BABY_MARKS] = {"marks", SHOAL_UINT8, {width * height + 1}},
       [BABY_POSITIONS] = {"positions", SHOAL_UINT8, {height, width}}},
      .write_mission = shoal_baby_write_sentence,
      .max_steps = level.instr_kinds.count ? time_of_instruction : NULL,
      .follow_edit = shoal_baby_follow_edit,
      .model = &level,
      .model_bytes = sizeof level};
  grid_plan plan = {width,
                    height,
                    longest_time(&level),
                    shoal_baby_generate,
                    .act = shoal_baby_act,
                    .extension = extension};
  return shoal_grid_open(&plan, options, layout, model, error);
}
