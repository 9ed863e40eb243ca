#include "engine/pure/canary.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "engine/model/array_spec.h"

enum { FIRST_FILL = 0xA5, CANARY_BYTES = 1024 };
enum { ROW = 3 };  // the env's row in the state, which differs from its row 0 in a call's arrays

// One row of an array, with canary bytes before and after it.
typedef struct guarded_array {
  const char* kind;
  const char* name;
  size_t bytes;
  size_t before;
  size_t after;
  uint8_t* row;
  uint8_t* earlier;  // a copy of the row, to detect changes
  uint8_t fill;      // the canary's byte; arrays differ, so that copying one's to another shows
} guarded_array;

// The first arrays of a trial. The state columns, the outputs and any frame follow.
enum { ACTION, REWARD, TERMINATED, TRUNCATED, RANDOM, FIRST_COLUMN };

typedef struct trial {
  const shoal_batch* batch;
  shoal_data data;
  guarded_array arrays[FIRST_COLUMN + SHOAL_MAX_FIELDS + SHOAL_MAX_OUTPUTS + 1];
  size_t num_arrays;
  size_t first_output;
  size_t end_of_outputs;
  bool renders;
} trial;

//----------------------------------------- guarded arrays ----------------------------------------

// Allocates a guarded array whose one valid row is `row`, and returns the address of its row 0.
static void* add_array(trial* self, shoal_arena* arena, guarded_array own, size_t row) {
  own.fill = (uint8_t)(FIRST_FILL + self->num_arrays % (UINT8_MAX - FIRST_FILL));
  own.before = CANARY_BYTES + row * own.bytes;
  own.after = CANARY_BYTES + ROW * own.bytes;
  uint8_t* block = shoal_arena_take(arena, 1, own.before + own.bytes + own.after);
  own.earlier = shoal_arena_take(arena, 1, own.bytes);
  if (!block) return NULL;
  memset(block, own.fill, own.before + own.bytes + own.after);
  own.row = memset(block + own.before, 0, own.bytes);
  self->arrays[self->num_arrays++] = own;
  return block + CANARY_BYTES;
}

static void place(trial* self, shoal_arena* arena) {
  const shoal_batch* batch = self->batch;
  const shoal_descriptor* descriptor = &batch->descriptor;
  add_array(self, arena, (guarded_array){"array", "action", batch->action_bytes}, 0);
  add_array(self, arena, (guarded_array){"array", "reward", batch->num_rewards * sizeof(double)},
            0);
  add_array(self, arena, (guarded_array){"array", "terminated", 1}, 0);
  add_array(self, arena, (guarded_array){"array", "truncated", 1}, 0);
  self->data.random =
      add_array(self, arena, (guarded_array){"array", "random", sizeof(shoal_random)}, ROW);
  for (size_t i = 0; i < batch->descriptor.num_env_columns; i++) {
    guarded_array column = {"state column", descriptor->columns[i].name, batch->column_bytes[i]};
    self->data.state[i] = add_array(self, arena, column, ROW);
  }
  self->first_output = self->num_arrays;
  for (size_t i = 0; batch->env->observe && i < batch->descriptor.num_outputs; i++) {
    add_array(self, arena,
              (guarded_array){"output", descriptor->outputs[i].name, batch->output_bytes[i]}, 0);
  }
  self->end_of_outputs = self->num_arrays;
  if (self->renders) {
    size_t bytes = shoal_array_bytes(&descriptor->frame);
    add_array(self, arena, (guarded_array){"frame", descriptor->frame.name, bytes}, ROW);
  }
}

static bool is_untouched(const guarded_array* own, const uint8_t* bytes, size_t count) {
  return bytes[0] == own->fill && memcmp(bytes, bytes + 1, count - 1) == 0;
}

static shoal_status fail_for(const char* function, const char* verb, const guarded_array* own,
                             shoal_error* error) {
  return shoal_fail(error, SHOAL_BAD_STATE, "%s %s the %s '%s'", function, verb, own->kind,
                    own->name);
}

static shoal_status check_canaries(const trial* self, const char* function, shoal_error* error) {
  for (const guarded_array* own = self->arrays; own < self->arrays + self->num_arrays; own++) {
    if (!is_untouched(own, own->row - own->before, own->before)) {
      return fail_for(function, "writes out of bounds, before its own row of", own, error);
    }
    if (!is_untouched(own, own->row + own->bytes, own->after)) {
      if (own == self->arrays + REWARD) {
        return shoal_fail(error, SHOAL_BAD_STATE,
                          "%s writes out of bounds, past its own row of the array 'reward'; the "
                          "layout's num_players is %zu",
                          function, self->batch->descriptor.num_players);
      }
      return fail_for(function, "writes out of bounds, past its own row of", own, error);
    }
  }
  return SHOAL_OK;
}

static void save_rows(const guarded_array* first, const guarded_array* end) {
  for (const guarded_array* own = first; own < end; own++)
    memcpy(own->earlier, own->row, own->bytes);
}

static const guarded_array* find_changed(const guarded_array* first, const guarded_array* end) {
  while (first < end && memcmp(first->earlier, first->row, first->bytes) == 0) first++;
  return first < end ? first : NULL;
}

//-------------------------------------------- calls ----------------------------------------------

static void observe_over(const trial* self, int fill) {
  void* outputs[SHOAL_MAX_OUTPUTS];
  for (size_t i = self->first_output; i < self->end_of_outputs; i++) {
    outputs[i - self->first_output] = memset(self->arrays[i].row, fill, self->arrays[i].bytes);
  }
  self->batch->env->observe(&self->data, ROW, 1, outputs);
}

static void render_over(const trial* self, int fill) {
  const guarded_array* frame = self->arrays + self->end_of_outputs;
  self->batch->env->render(&self->data, ROW, memset(frame->row, fill, frame->bytes));
}

// Checks that a function changes no state, and writes every byte of the arrays from `first` to
// `end`: twice, over different fills, it must give the same.
static shoal_status try_reader(const trial* self, const char* function,
                               void (*write_over)(const trial* self, int fill), size_t first,
                               size_t end, shoal_error* error) {
  const guarded_array* arrays = self->arrays;
  save_rows(arrays + RANDOM, arrays + self->first_output);
  write_over(self, FIRST_FILL);
  if (check_canaries(self, function, error)) return SHOAL_BAD_STATE;
  const guarded_array* changed = find_changed(arrays + RANDOM, arrays + self->first_output);
  if (changed) return fail_for(function, "may only read, but changes", changed, error);

  save_rows(arrays + first, arrays + end);
  write_over(self, ~FIRST_FILL);
  changed = find_changed(arrays + first, arrays + end);
  return changed ? fail_for(function, "does not write every byte of", changed, error) : SHOAL_OK;
}

// Checks that `step` leaves the action alone, and writes the reward and `terminated`.
static shoal_status try_step(const trial* self, shoal_error* error) {
  const guarded_array* arrays = self->arrays;
  memset(arrays[REWARD].row, arrays[REWARD].fill, arrays[REWARD].bytes);
  *arrays[TERMINATED].row = arrays[TERMINATED].fill;
  *arrays[TRUNCATED].row = 0;
  save_rows(arrays + ACTION, arrays + REWARD);
  shoal_transition io = {
      arrays[ACTION].row,     (void*)arrays[REWARD].row,
      arrays[TERMINATED].row, arrays[TRUNCATED].row,
      arrays[ACTION].bytes,   .num_players = self->batch->descriptor.num_players};
  if (self->batch->descriptor.group_size) {
    shoal_row_step_ step = {ROW, io.action, false, io.reward, io.terminated, io.truncated};
    self->batch->env->step_group_(&self->data, &step, 1);
  } else {
    self->batch->env->step(&self->data, ROW, 1, &io);
  }

  if (check_canaries(self, "step", error)) return SHOAL_BAD_STATE;
  if (find_changed(arrays + ACTION, arrays + REWARD)) {
    return fail_for("step", "may only read, but changes", arrays + ACTION, error);
  }
  for (size_t at = 0; at < arrays[REWARD].bytes; at += sizeof(double)) {
    if (is_untouched(arrays + REWARD, arrays[REWARD].row + at, sizeof(double))) {
      return fail_for("step", at ? "does not write all of" : "does not write", arrays + REWARD,
                      error);
    }
  }
  if (is_untouched(arrays + TERMINATED, arrays[TERMINATED].row, 1)) {
    return fail_for("step", "does not write", arrays + TERMINATED, error);
  }
  return SHOAL_OK;
}

static shoal_status play(trial* self, shoal_array actions, shoal_error* error) {
  const shoal_batch* batch = self->batch;
  const shoal_env* env = batch->env;
  self->data.random[ROW] = shoal_random_seeded((shoal_seed){0});
  if (env->seed) env->seed(&self->data, ROW, (shoal_seed){0});
  shoal_status status = check_canaries(self, "seed", error);

  int32_t steps_left = 0;
  for (size_t row = 0; !status && row < actions.rows; row++) {
    size_t elements = batch->action_elements;
    const void* given =
        (const char*)actions.data + row * elements * shoal_dtype_size(actions.dtype);
    if (!batch->casts->checked(given, actions.dtype, elements, &batch->cast_action,
                               self->arrays[ACTION].row)) {
      return shoal_fail(error, SHOAL_BAD_VALUE, "action %zu is not one of the env's", row);
    }
    if (steps_left-- > 0) {
      status = try_step(self, error);
      if (*self->arrays[TERMINATED].row || *self->arrays[TRUNCATED].row) steps_left = 0;
    } else {
      if (batch->descriptor.reset_group_size) {
        env->reset_group_(&self->data, &(size_t){ROW}, 1, batch->default_reset_options);
      } else {
        env->reset(&self->data, ROW, batch->default_reset_options);
      }
      status = check_canaries(self, "reset", error);
      steps_left = batch->spec.max_episode_steps;
    }
    size_t frame = self->end_of_outputs;
    if (!status && env->observe) {
      status = try_reader(self, "observe", observe_over, self->first_output, frame, error);
    }
    if (!status && self->renders) {
      status = try_reader(self, "render", render_over, frame, frame + 1, error);
    }
  }
  return status;
}

static void ignore_failure(const shoal_data* data, size_t row, const char* cause) {
  (void)data, (void)row, (void)cause;
}

shoal_status shoal_play_with_canaries(const shoal_batch* batch, shoal_array actions, bool renders,
                                      shoal_error* error) {
  const shoal_env* env = batch->env;
  trial self = {batch, shoal_batch_data(batch),
                .renders = renders && env->render && batch->descriptor.frame.name};
  self.data.fail_ = ignore_failure;
  shoal_arena arena = {0};
  place(&self, &arena);
  void* block = shoal_arena_fill(&arena);
  if (block && env->open_scratch) self.data.scratch = env->open_scratch(batch->model);

  shoal_status status = SHOAL_NO_MEMORY;
  place(&self, &arena);
  if (self.arrays[ACTION].row && (self.data.scratch || !env->open_scratch)) {
    status = play(&self, actions, error);
  } else {
    shoal_fail(error, status, "out of memory for the env's arrays");
  }
  if (self.data.scratch && env->close_scratch) env->close_scratch(self.data.scratch);
  free(block);
  return status;
}
