#include "base/suggest.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST = 100, SHOWN = 3 };

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

// Counts the letters to add, drop or change to turn one name into the other, ignoring case.
static size_t edit_distance(const char* from, const char* to) {
  size_t width = strnlen(to, LONGEST);
  size_t row[LONGEST + 1];
  for (size_t j = 0; j <= width; j++) row[j] = j;

  for (size_t i = 0; i < LONGEST && from[i]; i++) {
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
  // keep the nearest few in order; the spare slot takes whichever falls off the end
  const char* nearest[SHOWN + 1] = {0};
  size_t distances[SHOWN + 1] = {0};
  for (size_t i = 0; name_at(list, i); i++) {
    size_t distance = edit_distance(name, name_at(list, i));
    bool is_cut_short = strncasecmp(name, name_at(list, i), strlen(name)) == 0;
    if (is_cut_short) distance = smaller(distance, 1);
    size_t slot = SHOWN;
    for (; slot > 0 && (!nearest[slot - 1] || distances[slot - 1] > distance); slot--) {
      nearest[slot] = nearest[slot - 1];
      distances[slot] = distances[slot - 1];
    }
    nearest[slot] = name_at(list, i);
    distances[slot] = distance;
  }

  char names[SHOWN * (LONGEST + 4) + 1] = "";
  for (size_t i = 0; i < SHOWN && nearest[i]; i++) {
    size_t used = strlen(names);
    (void)snprintf(names + used, sizeof names - used, "%s'%.*s'", i ? ", " : "", LONGEST,
                   nearest[i]);
  }
  return shoal_fail(error, SHOAL_BAD_VALUE, "unknown %s '%.*s'; %s%s", kind, LONGEST, name,
                    nearest[0] ? "the nearest: " : "there are none", names);
}
