// An instruction in words: the reference's `surface`.
//
// Every observation spells its sentence anew, so that the state holds no text. That is quick, as
// each word is one 16-byte copy.

#include <string.h>

#include "envs/babyai/instruction.h"

enum { WORD_BYTES = 16 };
enum { NUM_CODES = 8 };  // of each kind of word; a state's byte is taken modulo this

typedef struct word {
  char text[WORD_BYTES + 1];  // padded with zeros
  uint8_t length;
} word;

// clang-format off
#define WORD(text) {text, sizeof(text) - 1}
// clang-format on
static const word verbs[NUM_CODES] = {[VERB_GO_TO] = WORD("go to "),
                                      [VERB_PICK_UP] = WORD("pick up "),
                                      [VERB_OPEN] = WORD("open "),
                                      [VERB_PUT_NEXT] = WORD("put ")};
static const word articles[] = {WORD("the "), WORD("a ")};
static const word colors[NUM_CODES] = {WORD("red "),    WORD("green "),  WORD("blue "),
                                       WORD("purple "), WORD("yellow "), WORD("grey ")};
static const word types[NUM_CODES] = {WORD("box"), WORD("ball"), WORD("key"), WORD("door"),
                                      WORD("object")};
static const word locations[NUM_CODES] = {WORD(""), WORD(" on your left"), WORD(" on your right"),
                                          WORD(" in front of you"), WORD(" behind you")};
static const word next_to = WORD(" next to ");
static const word conjunction = WORD(" and ");
static const word orders[] = {WORD(", then "), WORD(" after you ")};

// Whatever the state's bytes are, the last word's copy must fit, and so must a final zero.
enum { LONGEST_DESCRIPTION = sizeof "the purple object in front of you" - 1 };
enum { LONGEST_CLAUSE = sizeof "put  next to " - 1 + (size_t)2 * LONGEST_DESCRIPTION };
_Static_assert((size_t)4 * LONGEST_CLAUSE + sizeof " and  after you  and " <= BABY_MISSION_BYTES,
               "every sentence fits");

// Each of these writes at `end`, and returns the new end.

static inline char* append(char* end, const word* next) {
  memcpy(end, next->text, WORD_BYTES);
  return end + next->length;
}

static inline char* append_description(char* end, baby_description description) {
  end = append(end, &articles[description.fits_many & 1]);
  end = append(end, &colors[description.color % NUM_CODES]);
  end = append(end, &types[description.type % NUM_CODES]);
  return append(end, &locations[description.location % NUM_CODES]);
}

static inline char* append_clause(char* end, const baby_instruction* instruction, size_t clause) {
  int verb = instruction->verbs[clause];
  end = append(end, &verbs[verb % NUM_CODES]);
  end = append_description(end, instruction->descriptions[2 * clause]);
  if (verb != VERB_PUT_NEXT) return end;
  return append_description(append(end, &next_to), instruction->descriptions[2 * clause + 1]);
}

// Writes a sentence into zeroed bytes. After a failed reset there is no clause, and so no text.
static void spell(baby_instruction instruction, char text[BABY_MISSION_BYTES]) {
  char* end = text;
  for (size_t clause = 0; clause < BABY_MAX_CLAUSES; clause++) {
    if (instruction.verbs[clause] == NO_CLAUSE) continue;
    if (clause == BABY_SECOND_PART) end = append(end, &orders[instruction.is_reversed != 0]);
    if (clause % 2) end = append(end, &conjunction);
    end = append_clause(end, &instruction, clause);
  }
}

void shoal_baby_write_sentence(const grid_scene* scene, char* text, size_t size) {
  if (size >= BABY_MISSION_BYTES) {
    memset(text, 0, size);
    spell(baby_task_of(scene)->instruction, text);
    return;
  }
  char whole[BABY_MISSION_BYTES] = {0};
  spell(baby_task_of(scene)->instruction, whole);
  whole[size - 1] = 0;
  memcpy(text, whole, size);
}
