// The cases that each family declares for the C tests, in tests/envs/<family>/cases.c.
//
// The fuzzers (tests/fuzz) give each fuzzed case arbitrary state and damaged snapshots. The digests
// (tests/arm64) play trajectories whose bits two processors must agree on. CMake finds every
// cases.c, so neither names a family. The least that a family declares is:
//
//   static const test_case fuzzed[] = {{"Example-v0"}, {NULL}};
//   const family_cases example_cases = {"example", fuzzed};

#ifndef SHOAL_TESTS_ENVS_CASES_H_
#define SHOAL_TESTS_ENVS_CASES_H_

#include <stdio.h>

#include "shoal/pool.h"

enum { MAX_CASE_OPTIONS = 3 };

// An id and its options. A list of cases ends at the first without an id, and a list of options at
// the first without a name.
typedef struct test_case {
  const char* id;
  shoal_option options[MAX_CASE_OPTIONS];

  // The rest is only for the digests.
  const char* label;  // tells the case from others of its id
  shoal_option reset_options[MAX_CASE_OPTIONS];
  const char* file;  // the name of its file, in the folder that the program is given
  bool makes_nans;   // its observations have NaNs, whose signs depend on the processor
} test_case;

typedef struct family_cases {
  const char* name;

  // One case for each layout of state.
  const test_case* fuzzed;

  // Optional: trajectories for the digests. They also play every id that opens without a file.
  const test_case* digested;

  // Set if every env needs a file: the option that names it, and what writes one for the fuzzers.
  const char* file_option;
  void (*write_file)(FILE* file);

  // A step takes microseconds and not nanoseconds, so the tests take far fewer.
  bool is_costly;

  // Only Python can open its envs, so it has no cases here. Its family.py has `fuzzed_from_python`.
  bool needs_python;
} family_cases;

// Returns the family at `index`, in the order of their names, or NULL past the last.
const family_cases* family_cases_at(size_t index);

// Returns the family of this name. The test fails if its cases.c is missing.
const family_cases* family_cases_find(const char* name);

// Returns how many options a case's list has.
size_t count_case_options(const shoal_option options[MAX_CASE_OPTIONS]);

// Writes a family's file for the fuzzers. `path` is a template for mkstemp, and gets the name.
void write_family_file(const family_cases* family, char* path);

#endif  // SHOAL_TESTS_ENVS_CASES_H_
