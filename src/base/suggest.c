#include "base/suggest.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

// How many characters of a name count, and how many names are suggested.
enum { MAX_NAME_LENGTH = 100, NUM_SUGGESTIONS = 3 };

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

// Returns the Levenshtein distance between two names, ignoring case.
static size_t edit_distance(const char* from, const char* to) {
  size_t width = strnlen(to, MAX_NAME_LENGTH);
  size_t row[MAX_NAME_LENGTH + 1];
  for (size_t j = 0; j <= width; j++) row[j] = j;

  for (size_t i = 0; i < MAX_NAME_LENGTH && from[i]; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= width; j++) {
      bool differs = tolower((unsigned char)from[i]) != tolower((unsigned char)to[j - 1]);
      size_t best = smaller(diagonal + differs, smaller(row[j], row[j - 1]) + 1);
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row[width];
}

shoal_status shoal_fail_unknown(shoal_error* error, const char* kind, const char* name,
                                shoal_name_at* name_at, const void* list) {
  // insertion sort of the nearest few names; the extra slot takes whichever falls off the end
  const char* nearest[NUM_SUGGESTIONS + 1] = {0};
  size_t distances[NUM_SUGGESTIONS + 1] = {0};
  for (size_t i = 0; name_at(list, i); i++) {
    size_t distance = edit_distance(name, name_at(list, i));
    bool is_prefix = strncasecmp(name, name_at(list, i), strlen(name)) == 0;
    if (is_prefix) distance = smaller(distance, 1);
    size_t slot = NUM_SUGGESTIONS;
    for (; slot > 0 && (!nearest[slot - 1] || distances[slot - 1] > distance); slot--) {
      nearest[slot] = nearest[slot - 1];
      distances[slot] = distances[slot - 1];
    }
    nearest[slot] = name_at(list, i);
    distances[slot] = distance;
  }

  char names[NUM_SUGGESTIONS * (MAX_NAME_LENGTH + 4) + 1] = "";
  for (size_t i = 0; i < NUM_SUGGESTIONS && nearest[i]; i++) {
    size_t used = strlen(names);
    (void)snprintf(names + used, sizeof names - used, "%s'%.*s'", i ? ", " : "", MAX_NAME_LENGTH,
                   nearest[i]);
  }
  return shoal_fail(error, SHOAL_BAD_VALUE, "unknown %s '%.*s'; %s%s", kind, MAX_NAME_LENGTH, name,
                    nearest[0] ? "the nearest: " : "there are none", names);
}
