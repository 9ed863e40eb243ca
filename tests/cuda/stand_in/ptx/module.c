// The top level of a module: its variables, and where its functions are.

#include "cuda/stand_in/ptx/text.h"

const ptx_variable* find_variable(const ptx_module* module, const char* name) {
  for (size_t i = 0; i < module->variables.count; i++) {
    const ptx_variable* variable = &module->variables.items[i];
    if (strcmp(variable->declared.name, name) == 0) return variable;
  }
  return NULL;
}

cursor find_function(const ptx_module* module, const char* name) {
  for (size_t i = 0; i < module->functions.count; i++) {
    if (strcmp(module->functions.items[i].name, name) == 0) return module->functions.items[i].head;
  }
  return NULL;
}

ptx_span ptx_find_variable(const ptx_module* module, const char* name) {
  const ptx_variable* found = find_variable(module, name);
  return found ? (ptx_span){found->address, found->declared.bytes} : (ptx_span){0};
}

// Takes one item of an initializer: a number, or an address such as "0xFF00(generic(table)+8)",
// where the mask picks a byte. A function's address is 0, as no call can go through one.
static uint64_t take_item(const ptx_module* module, cursor* at) {
  uint64_t value = 0;
  uint64_t mask = UINT64_MAX;
  while (!is_at(*at, ",") && !is_at(*at, "}") && !is_at(*at, ";")) {
    uint64_t term = is_at_number(*at) ? take_number(at) : ptx_find_variable(module, take(at)).start;
    if (term && is_at(*at, "(")) {
      mask = term;
    } else {
      value += term;
    }
  }
  return (value & mask) >> __builtin_ctzll(mask);
}

static void read_global(ptx_module* module, cursor* at, CUcontext context) {
  declaration declared = take_declaration(at);
  const region* place = add_variable(declared.bytes, context);
  APPEND(module->variables, (ptx_variable){declared, place->address});
  accept(at, "=");
  for (size_t filled = 0; !accept(at, ";");) {
    if (accept(at, "{") || accept(at, "}") || accept(at, ",")) continue;
    uint64_t item = take_item(module, at);
    CHECK(filled < declared.bytes);
    memcpy(place->memory + filled, &item, declared.item_bytes);
    filled += declared.item_bytes;
  }
}

static void skip_block(cursor* at) {
  for (int depth = 1; depth;) {
    const char* token = take(at);
    depth += (*token == '{') - (*token == '}');
  }
}

static void read_function(ptx_module* module, cursor* at) {
  cursor head = *at;
  if (accept(at, "(")) skip_past(at, ")");
  const char* name = take(at);
  while (!accept(at, "{")) {
    if (accept(at, ".pragma")) {
      skip_past(at, ";");
    } else if (*take(at) == ';') {
      return;
    }
  }
  APPEND(module->functions, (ptx_function){name, head});
  skip_block(at);
}

ptx_module* ptx_read_module(const char* text, CUcontext context) {
  ptx_module* module = zeroed(sizeof *module);
  cursor at = module->tokens = ptx_tokens(text);
  while (*at) {
    if (accept(&at, ".global") || accept(&at, ".const")) {
      read_global(module, &at, context);
    } else if (accept(&at, ".shared")) {
      APPEND(module->variables, (ptx_variable){take_declaration(&at)});
    } else if (accept(&at, ".entry") || accept(&at, ".func")) {
      read_function(module, &at);
    } else if (*take(&at) == '{') {
      skip_block(&at);  // a section of debugging information
    }
  }
  return module;
}
