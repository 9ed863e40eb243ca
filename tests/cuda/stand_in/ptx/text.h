// A module's text as tokens, and the declarations that both modules and kernels have.

#ifndef SHOAL_TESTS_STAND_IN_TEXT_H_
#define SHOAL_TESTS_STAND_IN_TEXT_H_

#include "cuda/stand_in/ptx/program.h"

// A place among the tokens. A token is a word, a quoted string or one other character. The last
// is NULL.
typedef char* const* cursor;

// Splits a text, less its comments and the directives that end with their line.
cursor ptx_tokens(const char* text);

// Returns the next token, and moves past it.
const char* take(cursor* at);

// Moves past the next token, if it is this one.
bool accept(cursor* at, const char* token);

// Moves past the next such token.
void skip_past(cursor* at, const char* token);

// Takes an integer, or the bits of a float such as 0f3F800000. Either may have a minus sign.
uint64_t take_number(cursor* at);

bool is_at(cursor at, const char* token);
bool is_at_number(cursor at);

// A variable or a parameter, from after its state space: ".align 4 .b8 name[16]".
typedef struct declaration {
  const char* name;
  size_t alignment;
  size_t item_bytes;
  size_t bytes;  // 0 for "name[]"
} declaration;

declaration take_declaration(cursor* at);

typedef struct ptx_variable {
  declaration declared;
  uint64_t address;  // 0 if it is shared, and so placed by each kernel that uses it
} ptx_variable;

typedef struct ptx_function {
  const char* name;
  cursor head;  // just after .entry or .func
} ptx_function;

struct ptx_module {
  cursor tokens;
  LIST(ptx_variable) variables;
  LIST(ptx_function) functions;  // that have a body
};

// These return NULL if the module has none of that name.
const ptx_variable* find_variable(const ptx_module* module, const char* name);
cursor find_function(const ptx_module* module, const char* name);

#endif  // SHOAL_TESTS_STAND_IN_TEXT_H_
