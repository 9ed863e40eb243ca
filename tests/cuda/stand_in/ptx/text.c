#include "cuda/stand_in/ptx/text.h"

#include <ctype.h>

static bool starts_with(const char* text, const char* start) {
  return strncmp(text, start, strlen(start)) == 0;
}

// A word may hold "::", as in "ld.shared::cta", but ends before a label's colon.
static size_t token_length(const char* text) {
  if (*text == '"') return 2 + strcspn(text + 1, "\"");
  const char* end = text;
  while (isalnum((unsigned char)*end) || (*end && strchr("%$._", *end)) || starts_with(end, "::")) {
    end += *end == ':' ? 2 : 1;
  }
  return end > text ? (size_t)(end - text) : 1;
}

static bool runs_to_end_of_line(const char* text, size_t length) {
  static const char* const directives[] = {".version", ".target", ".address_size", ".file", ".loc"};
  for (size_t i = 0; i < LENGTH(directives); i++) {
    if (length == strlen(directives[i]) && starts_with(text, directives[i])) return true;
  }
  return starts_with(text, "//");
}

cursor ptx_tokens(const char* text) {
  LIST(char*) tokens = {0};
  char* store = zeroed(2 * strlen(text));
  while (*(text += strspn(text, " \t\r\n"))) {
    size_t length = token_length(text);
    if (runs_to_end_of_line(text, length)) {
      length = strcspn(text, "\n");
    } else if (starts_with(text, "/*")) {
      length = (size_t)(strstr(text, "*/") + 2 - text);
    } else {
      APPEND(tokens, memcpy(store, text, length));
      store += length + 1;
    }
    text += length;
  }
  if (!tokens.count) free(store);
  APPEND(tokens, NULL);
  return tokens.items;
}

const char* take(cursor* at) {
  if (!**at) STOP("this PTX ends too soon");
  return *(*at)++;
}

bool is_at(cursor at, const char* token) {
  return *at && strcmp(*at, token) == 0;
}

bool accept(cursor* at, const char* token) {
  return is_at(*at, token) && take(at);
}

void skip_past(cursor* at, const char* token) {
  while (!accept(at, token)) take(at);
}

bool is_at_number(cursor at) {
  return is_at(at, "-") || (*at && isdigit((unsigned char)**at));
}

uint64_t take_number(cursor* at) {
  bool is_negative = accept(at, "-");
  const char* word = take(at);
  bool is_float = word[0] == '0' && word[1] && strchr("fFdD", word[1]);
  char* end = NULL;
  uint64_t value = is_float ? strtoull(word + 2, &end, 16) : strtoull(word, &end, 0);
  if ((*end && *end != 'U') || (is_float && is_negative)) STOP("cannot read the number %s", word);
  return is_negative ? -value : value;
}

declaration take_declaration(cursor* at) {
  declaration read = {0};
  size_t items = 1;
  bool is_pointer = false;  // whose alignment is that of what it points at
  for (read.name = take(at); read.name[0] == '.'; read.name = take(at)) {
    type own = ptx_type(read.name + 1);
    if (own.kind) read.item_bytes = round_up((size_t)own.bits, 8) / 8;
    if (starts_with(read.name, ".v")) items = strtoul(read.name + 2, NULL, 10);
    is_pointer |= starts_with(read.name, ".ptr");
    size_t alignment = strstr(read.name, ".align") ? take_number(at) : 0;
    if (alignment && !is_pointer) read.alignment = alignment;
  }
  if (!read.item_bytes) STOP("%s has a type that is not supported", read.name);
  read.bytes = read.item_bytes * items;
  if (!read.alignment) read.alignment = read.bytes;
  for (; accept(at, "["); skip_past(at, "]")) read.bytes *= is_at(*at, "]") ? 0 : take_number(at);
  return read;
}
