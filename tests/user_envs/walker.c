// An env with named state: a walker on a line, who carries two loads. Its fields are members of its
// struct or, with HOOKS defined, go through functions, which keep the output `weight` up to date.

#include "shoal/plain.h"

typedef struct state {
  int32_t place;
  float loads[2];
  float weight;  // of both loads, as of the last reset or step
  int32_t steps;
} state;

static void reset(state* self, shoal_env_call* call) {
  *self = (state){shoal_random_integer(call->random, 0, 10), {1, 2}, 3};
}

static void step(state* self, const int32_t* action, shoal_env_call* call) {
  self->place = (int32_t)(((uint32_t)self->place + (uint32_t)*action) % 10);
  self->weight = self->loads[0] + self->loads[1];
  self->steps = (int32_t)((uint32_t)self->steps + 1);
  call->reward = self->weight * shoal_env_option(call, 0);
}

#ifdef HOOKS
enum { PLACE, LOADS, STEPS };
static const shoal_field fields[] = {{"place", SHOAL_INT32, .choices = 10},
                                     {"pack/loads", SHOAL_FLOAT64, {2}, .range = {0, 5}},
                                     {"steps", SHOAL_INT32, .is_info = true},
                                     {NULL}};

static void get(const shoal_data* data, size_t row, size_t field, void* value) {
  const state* self = (const state*)data->state[0] + row;
  if (field == PLACE) *(int32_t*)value = self->place;
  if (field == STEPS) *(int32_t*)value = self->steps;
  for (int i = 0; field == LOADS && i < 2; i++) ((double*)value)[i] = self->loads[i];
}

static void set(const shoal_data* data, size_t row, const void* const* values) {
  state* self = (state*)data->state[0] + row;
  const double* loads = values[LOADS];
  if (values[PLACE]) self->place = *(const int32_t*)values[PLACE];
  for (int i = 0; loads && i < 2; i++) self->loads[i] = (float)loads[i];
  self->weight = self->loads[0] + self->loads[1];
}

static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  (void)data, (void)row;
  const double* loads = values[LOADS];
  if (!loads || loads[0] + loads[1] <= 8) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "the loads are too heavy together");
}
#define FUNCTIONS .get = get, .set = set, .check_set = check_set
#else
static const shoal_field fields[] = {
    {"place", SHOAL_INT32, .choices = 10, SHOAL_MEMBER(state, place)},
    {"pack/loads", SHOAL_FLOAT32, {2}, .range = {0, 5}, SHOAL_MEMBER(state, loads)},
    {"steps", SHOAL_INT32, .is_info = true, SHOAL_MEMBER(state, steps)},
    {NULL}};
#define FUNCTIONS
#endif

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "Walker-v0",
    .layout.outputs = {{"place", SHOAL_INT32, .choices = 10, SHOAL_MEMBER(state, place)},
                       {"weight", SHOAL_FLOAT32, SHOAL_MEMBER(state, weight)}},
    .layout.action = {"action", SHOAL_INT32, .choices = 2},
    .layout.fields = fields,
    .options = {{"wage", 1, 0, 100, .whole = true, .is_param = true}},
    FUNCTIONS
);
// clang-format on
