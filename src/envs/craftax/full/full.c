// Craftax: survive, and fight down through nine floors to the necromancer.
// Reference: craftax's Craftax-Symbolic-v1, by Matthews and others.
//
// The reference declares observations up to 1, but exceeds that. Here they have no upper bound, as
// the vitals grow with the attributes, whose limit is a param.

#include "envs/craftax/full/systems.h"
#include "envs/craftax/tiles.h"
#include "envs/keyed.h"

enum { DAY_LENGTH, ALWAYS_DIAMOND, MOB_DESPAWN_DISTANCE, MAX_ATTRIBUTE, GOD_MODE };
enum { OBS, ACHIEVEMENTS };

static const shoal_field angles[] = CRAFTAX_ANGLE_PARAMS(SIDE);

static params params_of(const shoal_env_call* call) {
  return (params){.day_length = (float)shoal_env_option(call, DAY_LENGTH),
                  .despawn_distance = (int32_t)shoal_env_option(call, MOB_DESPAWN_DISTANCE),
                  .max_attribute = (int32_t)shoal_env_option(call, MAX_ATTRIBUTE),
                  .always_diamond = shoal_env_option(call, ALWAYS_DIAMOND) != 0,
                  .god_mode = shoal_env_option(call, GOD_MODE) != 0,
                  .scratch = call->data->scratch};
}

static void reset(game* self, shoal_key key, shoal_env_call* call) {
  params rules = params_of(call);
  for (int i = 0; i < CRAFTAX_NUM_NOISES; i++) {
    rules.turns[i] = craftax_given_angles(call->data, call->row, i);
  }
  shoal_full_start(self, key, &rules);
}

static void step(game* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  params rules = params_of(call);
  call->reward = shoal_full_step(self, *action, key, &rules);
  call->terminated = self->health <= 0 || self->boss_wounds >= WOUNDS_TO_WIN;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const game* rows = (const game*)data->state[0] + first;
  for (size_t i = 0; i < count; i++) {
    if (i + 1 < count) prefetch(&rows[i + 1], offsetof(game, plants));
    shoal_full_observe(&rows[i], (float*)outputs[OBS] + i * OBS_SIZE);
    uint8_t* earned = (uint8_t*)outputs[ACHIEVEMENTS] + i * NUM_ACHIEVEMENTS;
    for (int j = 0; j < NUM_ACHIEVEMENTS; j++) earned[j] = rows[i].achievements[j] != 0;
  }
}

static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  shoal_full_draw((const game*)data->state[0] + row, rgb);
}

// clang-format off
#define FLAG_PARAM(name) {name, 0, 0, 1, .whole = true, .is_param = true}

SHOAL_KEYED_ENV(game,
    .name = "Craftax",
    .layout.state[0].parts = shoal_full_parts,
    .layout.outputs = {
        [OBS] = {"obs", SHOAL_FLOAT32, {OBS_SIZE}, .range = {0, INFINITY}},
        [ACHIEVEMENTS] = {"achievements", SHOAL_BOOL, {NUM_ACHIEVEMENTS}, .is_info = true}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_ACTIONS},
    .layout.frame =
        {"frame", SHOAL_UINT8, {FRAME_ROWS * CRAFTAX_TILE, FRAME_COLUMNS * CRAFTAX_TILE, 3}},
    .layout.fields = shoal_full_fields,
    .layout.array_params_ = angles,
    .options = {
        [DAY_LENGTH] = {"day_length", 300, 1, 1e30, .is_param = true},
        [ALWAYS_DIAMOND] = FLAG_PARAM("always_diamond"),
        [MOB_DESPAWN_DISTANCE] = WHOLE_PARAM("mob_despawn_distance", 14),
        [MAX_ATTRIBUTE] = WHOLE_PARAM("max_attribute", 5),
        [GOD_MODE] = FLAG_PARAM("god_mode")},
    .observe = observe,
    .render = render,
    .open_scratch = craftax_open_scratch,
    .close_scratch = free,
    .get = shoal_full_get,
    .set = shoal_full_set,
    .check_set = shoal_full_check_set,
    .step_nanos = 5000,
);
// clang-format on
