// Turns a kernel's text into a flat list of instructions.
//
// A call is replaced by its callee's body, whose parameters are other names for the arguments. So
// the machine needs no stack, and a warp's lanes reconverge after a call as after any branch.

#include <ctype.h>

#include "cuda/stand_in/ptx/text.h"

enum { MAX_CALL_DEPTH = 32, MAX_ARGUMENTS = 32 };

// A register, a run of them such as %r<9>, or a variable.
typedef struct symbol {
  const char* name;
  uint64_t value;  // the first register's index, or the variable's address
  size_t run;
  bool is_register;
} symbol;

// A label, or a branch that needs one.
typedef struct mark {
  const char* label;
  size_t place;
} mark;

typedef struct reader {
  const ptx_module* module;
  ptx_kernel* kernel;
  cursor at;
  int call_depth;
  bool has_unknown_name;  // the instruction that is being read

  // The inner scopes' come last.
  LIST(symbol) symbols;
  LIST(mark) labels;
  LIST(mark) branches;

  LIST(symbol) shared;  // the module's shared variables that have been placed
} reader;

// Where an inlined "ret" goes. No label can be spelt so.
static const char end_of_function[] = "}";

//-------------------------------------------- names ----------------------------------------------

static symbol place(reader* self, enum window window, declaration declared) {
  size_t* used = &self->kernel->window_bytes[window];
  size_t offset = round_up(*used, declared.alignment);
  *used = offset + declared.bytes;
  CHECK(*used < 1 << WINDOW_SHIFT);
  return (symbol){declared.name, (uint64_t)window << WINDOW_SHIFT | offset};
}

static void declare_registers(reader* self) {
  while (**self->at == '.') take(&self->at);
  do {
    symbol added = {take(&self->at), self->kernel->num_registers, .is_register = true};
    if (accept(&self->at, "<")) {
      added.run = take_number(&self->at);
      skip_past(&self->at, ">");
    }
    self->kernel->num_registers += added.run ? added.run : 1;
    APPEND(self->symbols, added);
  } while (accept(&self->at, ","));
}

static void declare_fixed_registers(reader* self) {
  static const char* const names[FIXED_REGISTERS] = {
      "%tid.x",    "%tid.y",    "%tid.z",   "%ntid.x",  "%ntid.y",
      "%ntid.z",   "%ctaid.x",  "%ctaid.y", "%ctaid.z", "%nctaid.x",
      "%nctaid.y", "%nctaid.z", "%laneid",  "CC.CF",    "_"};
  for (size_t i = 0; i < FIXED_REGISTERS; i++) {
    APPEND(self->symbols, (symbol){names[i], i, .is_register = true});
  }
  self->kernel->num_registers = FIXED_REGISTERS;
}

static symbol find_in_module(reader* self, const char* name) {
  const ptx_variable* variable = find_variable(self->module, name);
  self->has_unknown_name |= !variable;
  if (!variable || variable->address) return (symbol){name, variable ? variable->address : 0};

  for (size_t i = 0; i < self->shared.count; i++) {
    if (strcmp(self->shared.items[i].name, name) == 0) return self->shared.items[i];
  }
  symbol placed =
      place(self, variable->declared.bytes ? STATIC_SHARED : DYNAMIC_SHARED, variable->declared);
  APPEND(self->shared, placed);
  return placed;
}

static symbol find_symbol(reader* self, const char* name) {
  for (size_t i = self->symbols.count; i-- > 0;) {
    symbol own = self->symbols.items[i];
    size_t length = strlen(own.name);
    if (strncmp(own.name, name, length) != 0) continue;
    if (!own.run && !name[length]) return own;
    if (!own.run || !isdigit((unsigned char)name[length])) continue;
    char* end = NULL;
    size_t number = strtoul(name + length, &end, 10);
    if (!*end && number < own.run) return (symbol){name, own.value + number, .is_register = true};
  }
  return find_in_module(self, name);
}

//------------------------------------------- operands --------------------------------------------

static operand constant(reader* self, uint64_t value) {
  size_t index = 0;
  while (index < self->kernel->constants.count && self->kernel->constants.items[index] != value)
    index++;
  if (index == self->kernel->constants.count) APPEND(self->kernel->constants, value);
  return (operand){~(int)index};
}

static operand take_operand(reader* self, instruction* in) {
  bool is_negated = accept(&self->at, "!");
  symbol named = is_at_number(self->at) ? (symbol){.value = take_number(&self->at)}
                                        : find_symbol(self, take(&self->at));
  uint64_t offset = accept(&self->at, "+") ? take_number(&self->at) : 0;
  if (!named.is_register) return constant(self, named.value + offset);
  in->offset += (int64_t)offset;
  return (operand){(int)named.value, is_negated};
}

static void take_operands(reader* self, instruction* in) {
  for (int depth = 0; !accept(&self->at, ";");) {
    if (strchr("{[(", **self->at) || strchr("}])", **self->at)) {
      depth += strchr("{[(", *take(&self->at)) ? 1 : -1;
    } else if (accept(&self->at, ",")) {
      if (!depth && !in->num_results) in->num_results = in->num_operands;
    } else if (!accept(&self->at, "|")) {
      operand taken = take_operand(self, in);
      self->has_unknown_name |= in->num_operands == MAX_OPERANDS;
      if (in->num_operands < MAX_OPERANDS) in->operands[in->num_operands++] = taken;
    }
  }
}

//------------------------------------------- branches --------------------------------------------

static void add_branch(reader* self, instruction in, const char* label) {
  in.flow = BRANCH;
  APPEND(self->branches, (mark){label, self->kernel->code.count});
  APPEND(self->kernel->code, in);
}

// "brx.idx index, table;" becomes a branch into a run of plain ones. The table is declared earlier.
static void add_branch_by_table(reader* self, instruction in) {
  in.flow = BRANCH_BY_TABLE;
  in.operands[0] = take_operand(self, &in);
  skip_past(&self->at, ",");
  cursor table = self->at;
  while (!is_at(table, *self->at) || !is_at(table + 1, ":")) table--;
  size_t place = self->kernel->code.count;
  APPEND(self->kernel->code, in);
  skip_past(&table, ".branchtargets");
  do {
    add_branch(self, (instruction){in.opcode}, take(&table));
    self->kernel->code.items[place].target++;
  } while (accept(&table, ","));
  skip_past(&self->at, ";");
}

// Ends the scope of the labels from `first_label` on, and resolves the branches to them.
static void close_labels(reader* self, size_t first_label, size_t first_branch) {
  size_t kept = first_branch;
  for (size_t i = first_branch; i < self->branches.count; i++) {
    mark branch = self->branches.items[i];
    size_t found = first_label;
    while (found < self->labels.count && strcmp(self->labels.items[found].label, branch.label) != 0)
      found++;
    if (found < self->labels.count) {
      self->kernel->code.items[branch.place].target = self->labels.items[found].place;
    } else {
      self->branches.items[kept++] = branch;
    }
  }
  self->branches.count = kept;
  self->labels.count = first_label;
}

//-------------------------------------------- calls ----------------------------------------------

// NOLINTBEGIN(misc-no-recursion): blocks hold blocks and calls, and a call brings a block
static void read_block(reader* self, bool is_function);

typedef struct arguments {
  uint64_t addresses[MAX_ARGUMENTS];  // the result's first
  size_t count;
} arguments;

static void take_arguments(reader* self, arguments* given) {
  accept(&self->at, ",");
  if (!accept(&self->at, "(")) return;
  for (; !accept(&self->at, ")"); accept(&self->at, ",")) {
    CHECK(given->count < MAX_ARGUMENTS);
    given->addresses[given->count++] = find_symbol(self, take(&self->at)).value;
  }
  accept(&self->at, ",");
}

static void inline_function(reader* self, cursor head, const arguments* given) {
  cursor after = self->at;
  size_t num_symbols = self->symbols.count;
  self->at = head;
  for (size_t bound = 0; !accept(&self->at, "{");) {
    if (strcmp(take(&self->at), ".param") != 0) continue;
    CHECK(bound < given->count);
    symbol parameter = {take_declaration(&self->at).name, given->addresses[bound++]};
    APPEND(self->symbols, parameter);
  }
  self->call_depth++;
  read_block(self, true);
  self->call_depth--;
  self->symbols.count = num_symbols;
  self->at = after;
}

static void add_call(reader* self, instruction in) {
  arguments given = {0};
  take_arguments(self, &given);
  const char* name = take(&self->at);
  take_arguments(self, &given);
  skip_past(&self->at, ";");

  cursor head = find_function(self->module, name);
  if (!head || self->call_depth == MAX_CALL_DEPTH) {
    bool is_built_in = strcmp(name, "cudaGraphSetConditional") == 0;
    in.opcode = name;
    in.run = is_built_in ? ptx_set_condition : ptx_unsupported;
    for (int i = 0; is_built_in && i < 2; i++) in.operands[i] = constant(self, given.addresses[i]);
    APPEND(self->kernel->code, in);
    return;
  }

  // the lanes that do not make the call branch past its body
  size_t place = self->kernel->code.count;
  in.flow = BRANCH;
  in.guard.is_negated ^= true;
  if (in.is_guarded) APPEND(self->kernel->code, in);
  inline_function(self, head, &given);
  if (in.is_guarded) self->kernel->code.items[place].target = self->kernel->code.count;
}

//------------------------------------------ statements -------------------------------------------

static bool is_named(const instruction* in, const char* name) {
  return strcspn(in->opcode, ".") == strlen(name) && strncmp(in->opcode, name, strlen(name)) == 0;
}

static void read_instruction(reader* self) {
  instruction in = {.is_guarded = accept(&self->at, "@")};
  self->has_unknown_name = false;
  if (in.is_guarded) in.guard = take_operand(self, &in);
  in.opcode = take(&self->at);

  if (is_named(&in, "bra") || is_named(&in, "ret")) {
    add_branch(self, in, is_named(&in, "bra") ? take(&self->at) : end_of_function);
    skip_past(&self->at, ";");
  } else if (is_named(&in, "brx")) {
    add_branch_by_table(self, in);
  } else if (is_named(&in, "call")) {
    add_call(self, in);
  } else {
    take_operands(self, &in);
    ptx_decode(&in);
    bool lacks_cluster = in.flow == CLUSTER_BARRIER && !self->kernel->cluster_size;
    if (self->has_unknown_name || lacks_cluster) in.run = ptx_unsupported;
    self->kernel->has_barrier |= in.flow == BLOCK_BARRIER || in.flow == CLUSTER_BARRIER;
    APPEND(self->kernel->code, in);
  }
}

static void read_directive(reader* self) {
  const char* directive = take(&self->at);
  bool is_shared = strcmp(directive, ".shared") == 0;
  if (strncmp(directive, ".reg", 4) == 0) {
    declare_registers(self);
  } else if (is_shared || strcmp(directive, ".local") == 0 || strcmp(directive, ".param") == 0) {
    symbol placed = place(self, is_shared ? STATIC_SHARED : LOCAL, take_declaration(&self->at));
    APPEND(self->symbols, placed);
  }
  skip_past(&self->at, ";");
}

// Reads up to the brace that closes a block.
static void read_block(reader* self, bool is_function) {
  size_t num_symbols = self->symbols.count;
  size_t num_labels = self->labels.count;
  size_t num_branches = self->branches.count;
  while (!accept(&self->at, "}")) {
    if (accept(&self->at, "{")) {
      read_block(self, false);
    } else if (is_at(self->at + 1, ":")) {
      APPEND(self->labels, (mark){*self->at, self->kernel->code.count});
      skip_past(&self->at, ":");
    } else if (**self->at == '.') {
      read_directive(self);
    } else if (!accept(&self->at, ";")) {
      read_instruction(self);
    }
  }
  if (is_function) APPEND(self->labels, (mark){end_of_function, self->kernel->code.count});
  close_labels(self, num_labels, num_branches);
  self->symbols.count = num_symbols;
}
// NOLINTEND(misc-no-recursion)

//------------------------------------------- kernels ---------------------------------------------

// Reads a cluster's sizes. It may only be a run of blocks along x.
static void read_cluster_size(reader* self) {
  self->kernel->cluster_size = take_number(&self->at);
  while (accept(&self->at, ",")) CHECK(take_number(&self->at) == 1);
}

static void read_head(reader* self) {
  while (!accept(&self->at, "{")) {
    if (accept(&self->at, ".reqnctapercluster")) {
      read_cluster_size(self);
      continue;
    }
    if (strcmp(take(&self->at), ".param") != 0) continue;
    declaration declared = take_declaration(&self->at);
    symbol placed = place(self, KERNEL_PARAMETERS, declared);
    APPEND(self->symbols, placed);
    APPEND(self->kernel->parameters,
           (ptx_span){placed.value % (1 << WINDOW_SHIFT), declared.bytes});
  }
}

static void spread_constants(ptx_kernel* kernel) {
  kernel->constant_rows = zeroed(kernel->constants.count * sizeof(row));
  for (size_t i = 0; i < kernel->constants.count; i++) {
    for (int lane = 0; lane < LANES; lane++)
      kernel->constant_rows[i][lane] = kernel->constants.items[i];
  }
}

const ptx_kernel* ptx_read_kernel(const ptx_module* module, const char* name) {
  cursor head = find_function(module, name);
  if (!head || !is_at(head - 1, ".entry")) return NULL;
  reader self = {module, zeroed(sizeof(ptx_kernel)), head};
  self.kernel->name = take(&self.at);

  declare_fixed_registers(&self);
  read_head(&self);
  read_block(&self, true);
  APPEND(self.kernel->code, (instruction){"exit", .flow = EXIT});
  if (self.branches.count) STOP("%s has no label %s", name, self.branches.items[0].label);
  spread_constants(self.kernel);

  free(self.symbols.items);
  free(self.labels.items);
  free(self.branches.items);
  free(self.shared.items);
  return self.kernel;
}

uint8_t* ptx_pack_parameters(const ptx_kernel* kernel, void* const* values) {
  uint8_t* packed = zeroed(kernel->window_bytes[KERNEL_PARAMETERS]);
  for (size_t i = 0; i < kernel->parameters.count; i++) {
    ptx_span parameter = kernel->parameters.items[i];
    memcpy(packed + parameter.start, values[i], parameter.bytes);
  }
  return packed;
}
