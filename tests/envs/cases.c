// The list of all families' cases. CMake defines FAMILIES as FAMILY(name) for each cases.c.

#include "envs/cases.h"

#include "check.h"

#define FAMILY(name) extern const family_cases name##_cases;
FAMILIES
#undef FAMILY

#define FAMILY(name) &name##_cases,
static const family_cases* const families[] = {FAMILIES};
#undef FAMILY

enum { NUM_FAMILIES = sizeof families / sizeof(const family_cases*) };

const family_cases* family_cases_at(size_t index) {
  return index < NUM_FAMILIES ? families[index] : NULL;
}

const family_cases* family_cases_find(const char* name) {
  size_t index = 0;
  while (index < NUM_FAMILIES && strcmp(families[index]->name, name) != 0) index++;
  if (index == NUM_FAMILIES) fail_at("its test folder has no cases.c; see envs/cases.h", name, 0);
  return families[index];
}

size_t count_case_options(const shoal_option options[MAX_CASE_OPTIONS]) {
  size_t count = 0;
  while (count < MAX_CASE_OPTIONS && options[count].name) count++;
  return count;
}

void write_family_file(const family_cases* family, char* path) {
  int descriptor = mkstemp(path);
  CHECK(descriptor >= 0);
  FILE* file = fdopen(descriptor, "wb");
  CHECK(file != NULL);
  family->write_file(file);
  CHECK(fclose(file) == 0);
}
