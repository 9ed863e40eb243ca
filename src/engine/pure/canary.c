#include "engine/pure/canary.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "engine/model/array_spec.h"

enum { FIRST_PAINT = 0xA5, FENCE_BYTES = 1024 };
enum { ROW = 3 };  // the env's, so that it differs from its row in a call's arrays

// One row of an array, with paint on both sides.
typedef struct pen {
  const char* kind;
  const char* name;
  size_t bytes;
  size_t before;
  size_t after;
  uint8_t* row;
  uint8_t* earlier;  // a copy of the row
  uint8_t paint;     // its own, so that a copy from one fence to another shows
} pen;

// The state and the outputs follow these.
enum { ACTION, REWARD, TERMINATED, TRUNCATED, RANDOM, FIRST_COLUMN };

typedef struct trial {
  const shoal_batch* batch;
  shoal_data data;
  pen pens[FIRST_COLUMN + SHOAL_MAX_FIELDS + SHOAL_MAX_OUTPUTS];
  size_t num_pens;
  size_t first_output;
} trial;

//--------------------------------------------- pens ----------------------------------------------

// Returns where the array's row 0 is.
static void* add_pen(trial* self, shoal_arena* arena, pen own, size_t row) {
  own.paint = (uint8_t)(FIRST_PAINT + self->num_pens % (UINT8_MAX - FIRST_PAINT));
  own.before = FENCE_BYTES + row * own.bytes;
  own.after = FENCE_BYTES + ROW * own.bytes;
  uint8_t* block = shoal_arena_take(arena, 1, own.before + own.bytes + own.after);
  own.earlier = shoal_arena_take(arena, 1, own.bytes);
  if (!block) return NULL;
  memset(block, own.paint, own.before + own.bytes + own.after);
  own.row = memset(block + own.before, 0, own.bytes);
  self->pens[self->num_pens++] = own;
  return block + FENCE_BYTES;
}

static void place(trial* self, shoal_arena* arena) {
  const shoal_batch* batch = self->batch;
  const shoal_descriptor* descriptor = &batch->descriptor;
  add_pen(self, arena, (pen){"array", "action", batch->action_bytes}, 0);
  add_pen(self, arena, (pen){"array", "reward", sizeof(double)}, 0);
  add_pen(self, arena, (pen){"array", "terminated", 1}, 0);
  add_pen(self, arena, (pen){"array", "truncated", 1}, 0);
  self->data.random = add_pen(self, arena, (pen){"array", "random", sizeof(shoal_random)}, ROW);
  for (size_t i = 0; i < batch->descriptor.num_env_columns; i++) {
    pen column = {"state column", descriptor->columns[i].name, batch->column_bytes[i]};
    self->data.state[i] = add_pen(self, arena, column, ROW);
  }
  self->first_output = self->num_pens;
  for (size_t i = 0; batch->env->observe && i < batch->descriptor.num_outputs; i++) {
    add_pen(self, arena, (pen){"output", descriptor->outputs[i].name, batch->output_bytes[i]}, 0);
  }
}

static bool is_painted(const pen* own, const uint8_t* bytes, size_t count) {
  return bytes[0] == own->paint && memcmp(bytes, bytes + 1, count - 1) == 0;
}

static shoal_status blame(const char* function, const char* deed, const pen* own,
                          shoal_error* error) {
  return shoal_fail(error, SHOAL_BAD_STATE, "%s %s the %s '%s'", function, deed, own->kind,
                    own->name);
}

static shoal_status inspect_fences(const trial* self, const char* function, shoal_error* error) {
  for (const pen* own = self->pens; own < self->pens + self->num_pens; own++) {
    if (!is_painted(own, own->row - own->before, own->before)) {
      return blame(function, "writes out of bounds, before its own row of", own, error);
    }
    if (!is_painted(own, own->row + own->bytes, own->after)) {
      return blame(function, "writes out of bounds, past its own row of", own, error);
    }
  }
  return SHOAL_OK;
}

static void keep(const pen* first, const pen* end) {
  for (const pen* own = first; own < end; own++) memcpy(own->earlier, own->row, own->bytes);
}

static const pen* find_changed(const pen* first, const pen* end) {
  while (first < end && memcmp(first->earlier, first->row, first->bytes) == 0) first++;
  return first < end ? first : NULL;
}

//-------------------------------------------- calls ----------------------------------------------

static void observe_over(const trial* self, int paint) {
  void* outputs[SHOAL_MAX_OUTPUTS];
  for (size_t i = self->first_output; i < self->num_pens; i++) {
    outputs[i - self->first_output] = memset(self->pens[i].row, paint, self->pens[i].bytes);
  }
  self->batch->env->observe(&self->data, ROW, 1, outputs);
}

static shoal_status try_observe(const trial* self, shoal_error* error) {
  if (!self->batch->env->observe) return SHOAL_OK;
  const pen* outputs = self->pens + self->first_output;
  keep(self->pens + RANDOM, outputs);
  observe_over(self, FIRST_PAINT);
  if (inspect_fences(self, "observe", error)) return SHOAL_BAD_STATE;
  const pen* changed = find_changed(self->pens + RANDOM, outputs);
  if (changed) return blame("observe", "may only read, but changes", changed, error);

  keep(outputs, self->pens + self->num_pens);
  observe_over(self, ~FIRST_PAINT);
  changed = find_changed(outputs, self->pens + self->num_pens);
  return changed ? blame("observe", "does not write the same to all of", changed, error) : SHOAL_OK;
}

static shoal_status try_step(const trial* self, shoal_error* error) {
  const pen* pens = self->pens;
  memset(pens[REWARD].row, pens[REWARD].paint, sizeof(double));
  *pens[TERMINATED].row = pens[TERMINATED].paint;
  *pens[TRUNCATED].row = 0;
  keep(pens + ACTION, pens + REWARD);
  shoal_transition io = {pens[ACTION].row, (void*)pens[REWARD].row, pens[TERMINATED].row,
                         pens[TRUNCATED].row, pens[ACTION].bytes};
  self->batch->env->step(&self->data, ROW, 1, &io);

  if (inspect_fences(self, "step", error)) return SHOAL_BAD_STATE;
  if (find_changed(pens + ACTION, pens + REWARD)) {
    return blame("step", "may only read, but changes", pens + ACTION, error);
  }
  for (const pen* own = pens + REWARD; own <= pens + TERMINATED; own++) {
    if (is_painted(own, own->row, own->bytes)) return blame("step", "does not write", own, error);
  }
  return SHOAL_OK;
}

static shoal_status play(trial* self, shoal_array actions, shoal_error* error) {
  const shoal_batch* batch = self->batch;
  const shoal_env* env = batch->env;
  self->data.random[ROW] = shoal_random_seeded((shoal_seed){0});
  if (env->seed) env->seed(&self->data, ROW, (shoal_seed){0});
  shoal_status status = inspect_fences(self, "seed", error);

  int32_t steps_left = 0;
  for (size_t row = 0; !status && row < actions.rows; row++) {
    uint8_t fault = 0;
    if (!shoal_cast_rows(batch->casts, &batch->descriptor.action, actions, row, 1,
                         self->pens[ACTION].row, &fault, SHOAL_BAD_ACTION)) {
      return shoal_fail(error, SHOAL_BAD_VALUE, "action %zu is not one of the env's", row);
    }
    if (steps_left-- > 0) {
      status = try_step(self, error);
      if (*self->pens[TERMINATED].row || *self->pens[TRUNCATED].row) steps_left = 0;
    } else {
      env->reset(&self->data, ROW, batch->default_reset_options);
      status = inspect_fences(self, "reset", error);
      steps_left = batch->spec.max_episode_steps;
    }
    if (!status) status = try_observe(self, error);
  }
  return status;
}

static void overlook_failure(const shoal_data* data, size_t row, const char* cause) {
  (void)data, (void)row, (void)cause;
}

shoal_status shoal_play_with_canaries(const shoal_batch* batch, shoal_array actions,
                                      shoal_error* error) {
  const shoal_env* env = batch->env;
  trial self = {
      batch,
      {batch->options, batch->model, .has_params = batch->has_params, .fail_ = overlook_failure}};
  shoal_arena arena = {0};
  place(&self, &arena);
  void* block = shoal_arena_fill(&arena);
  if (block && env->open_scratch) self.data.scratch = env->open_scratch(batch->model);

  shoal_status status = SHOAL_NO_MEMORY;
  place(&self, &arena);
  if (self.pens[ACTION].row && (self.data.scratch || !env->open_scratch)) {
    status = play(&self, actions, error);
  } else {
    shoal_fail(error, status, "out of memory for the env's arrays");
  }
  if (self.data.scratch && env->close_scratch) env->close_scratch(self.data.scratch);
  free(block);
  return status;
}
