#include "xla/option_text.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/fnv.h"

// Switches this thread to the C locale, so that numbers are written and read with a decimal point.
static locale_t enter_plain_locale(void) {
  return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_plain_locale(locale_t before) {
  locale_t plain = uselocale(before);
  if (plain != before) freelocale(plain);
}

//------------------------------------------- writing ---------------------------------------------

void shoal_text_append(char text[SHOAL_TEXT_BYTES], const char* format, ...) {
  size_t used = strlen(text);
  locale_t locale = enter_plain_locale();
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text + used, SHOAL_TEXT_BYTES - used, format, arguments);
  va_end(arguments);
  leave_plain_locale(locale);
}

static void append_word(char text[SHOAL_TEXT_BYTES], const char* word) {
  if (*word && !strpbrk(word, ";=#")) {
    shoal_text_append(text, "%s", word);
  } else {
    shoal_text_append(text, "text%016" PRIx64, shoal_fnv1a(word, strlen(word)));
  }
}

static void append_numbers(char text[SHOAL_TEXT_BYTES], const shoal_option* option) {
  shoal_text_append(text, "%.17g", option->number);
  if (option->is_pair) shoal_text_append(text, ",%.17g", option->second);
}

void shoal_text_append_given(char text[SHOAL_TEXT_BYTES], const shoal_option* option) {
  shoal_text_append(text, ";");
  append_word(text, option->name);
  shoal_text_append(text, "=");
  if (option->text) {
    append_word(text, option->text);
  } else if (option->list) {
    shoal_text_append(text, "array%016" PRIx64,
                      shoal_fnv1a(option->list, option->length * sizeof *option->list));
  } else {
    append_numbers(text, option);
  }
}

void shoal_text_append_resolved(char text[SHOAL_TEXT_BYTES], const shoal_option_spec* spec,
                                const shoal_option* option) {
  shoal_text_append(text, ";%s=", option->name);
  if (spec->words && !isnan(option->number)) {
    shoal_text_append(text, "%s", spec->words[(size_t)option->number]);
  } else {
    append_numbers(text, option);
  }
}

//------------------------------------------- reading ---------------------------------------------

static bool read_option(char* item, shoal_option* option) {
  *option = (shoal_option){strsep(&item, "=")};
  if (!item) return false;
  char* end = NULL;
  option->number = strtod(item, &end);
  option->is_pair = *end == ',';
  if (option->is_pair) option->second = strtod(end + 1, &end);
  if (*end) option->text = item;
  return true;
}

size_t shoal_text_split(char* text, shoal_option* options, size_t most) {
  locale_t locale = enter_plain_locale();
  size_t count = 0;
  bool is_valid = true;
  for (strsep(&text, ";"); is_valid && text; count++) {
    is_valid = count < most && read_option(strsep(&text, ";"), &options[count]);
  }
  leave_plain_locale(locale);
  return is_valid ? count : 0;
}
