// Runs the fuzz targets on seeded inputs. With an argument, it also saves a corpus for libFuzzer.

#include "engine/step/snapshot_fields.h"
#include "fuzz/trials.h"

enum { EDIT_BYTES = 1 + 5 * 40 };

static void save(const char* folder, size_t kind, const uint8_t* input, size_t size) {
  char path[64];
  (void)snprintf(path, sizeof path, "%s/%zu", folder, kind);
  FILE* file = fopen(path, "wb");
  CHECK(file != NULL && fwrite(input, 1, size, file) == size && fclose(file) == 0);
}

// Returns a valid input for try_snapshot, cut to `size` bytes.
static uint8_t* good_input(size_t kind, size_t size) {
  uint8_t* input = malloc(size);
  CHECK(input != NULL);
  input[0] = (uint8_t)kind;
  memcpy(input + 1, subject_of(kind)->snapshot, size - 1);
  return input;
}

// Returns where a kind's snapshot would end without its options. Cut there, it is a whole one of
// format 1, which only the envelope's checksum tells apart.
static size_t size_in_format_1(size_t kind) {
  const subject* self = subject_of(kind);
  field_reader reader = shoal_snapshot_open((shoal_bytes){self->snapshot, self->snapshot_size});
  for (size_t i = 0; i < reader.header.num_fields; i++) shoal_snapshot_next(&reader);
  return self->snapshot_size - reader.rest.size;
}

static void test_damaged_snapshots(size_t kind, size_t trials, shoal_random* random) {
  size_t whole = 1 + subject_of(kind)->snapshot_size;
  size_t accepted = 0;
  for (size_t trial = 0; trial < trials; trial++) {
    size_t size = trial % 4 == 3 ? 1 + draw_below(random, whole - 1) : whole;
    uint8_t* input = good_input(kind, size);
    size_t reach = trial % 2 && size > 100 ? 100 : size;
    if (trial && reach > 1) input[1 + draw_below(random, reach - 1)] ^= 1 << draw_below(random, 8);
    if (trial % 8 == 2 && size > 200) {  // any options are at the end
      input[size - 1 - draw_below(random, 199)] = (uint8_t)shoal_random_bits(random);
    }
    bool is_accepted = try_snapshot(input, size);
    CHECK(size == whole || !is_accepted || size == 1 + size_in_format_1(kind));
    accepted += is_accepted;
    free(input);
  }
  CHECK(accepted > 0 && accepted < trials);
}

static void draw_edits(size_t kind, shoal_random* random, uint8_t edits[EDIT_BYTES]) {
  static const uint8_t extremes[] = {0, 0x7F, 0x80, 0xF0, 0xFF};
  for (size_t i = 0; i < EDIT_BYTES; i++) {
    edits[i] = draw_below(random, 3) ? (uint8_t)shoal_random_bits(random)
                                     : extremes[draw_below(random, sizeof extremes)];
  }
  edits[0] = (uint8_t)kind;
}

static void test_every_family_has_cases(void) {
  for (size_t i = 0; shoal_listing_at(i); i++) {
    const family_cases* family = family_cases_find(shoal_listing_at(i)->family);
    if (family->needs_python || (family->fuzzed && family->fuzzed->id)) continue;
    fail_at("its cases.c has no fuzzed case; see envs/cases.h", family->name, 0);
  }
}

int main(int argc, char** argv) {
  (void)argv;
  test_every_family_has_cases();
  shoal_random random = shoal_random_seeded((shoal_seed){0});
  uint8_t edits[EDIT_BYTES];
  for (size_t kind = 0; kind < all_kinds()->count; kind++) {
    size_t size = 1 + subject_of(kind)->snapshot_size;
    const family_cases* family = all_kinds()->at[kind].family;
    size_t trials = family && family->is_costly ? 8 : 400;
    for (size_t trial = 0; trial < trials; trial++) {
      draw_edits(kind, &random, edits);
      CHECK(try_state(edits, 1 + draw_below(&random, EDIT_BYTES)));
    }
    test_damaged_snapshots(kind, trials, &random);

    if (argc < 2) continue;
    uint8_t* input = good_input(kind, size);
    save("snapshot", kind, input, size);
    save("state", kind, edits, sizeof edits);
    free(input);
  }
  return 0;
}
