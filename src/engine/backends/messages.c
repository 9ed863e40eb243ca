#include "engine/backends/messages.h"

#include <string.h>

#include "base/arena.h"
#include "engine/pool/passes.h"

static bool has_state(shoal_request_kind kind) {
  return kind == SHOAL_LOAD || kind == SHOAL_RESUME;
}

static bool has_seeds(shoal_request_kind kind) {
  return kind == SHOAL_RESET || kind == SHOAL_SEED;
}

//-------------------------------------------- params ---------------------------------------------

_Static_assert(SHOAL_MAX_FIELDS + SHOAL_MAX_ARRAY_PARAMS_ + 1 <= 64, "a head has a bit for each");

// Returns a batch's param number `index`, or NULL past the last.
static const shoal_named_field* param_at(const shoal_batch* batch, size_t index) {
  for (size_t i = 0; i < batch->num_fields; i++) {
    if (shoal_field_is_param(&batch->fields[i]) && index-- == 0) return &batch->fields[i];
  }
  return NULL;
}

shoal_status shoal_spread_params_of(shoal_pool* pool, shoal_message_head head, shoal_error* error) {
  const shoal_named_field* param = NULL;
  for (size_t i = 0; head.params && (param = param_at(&pool->batch, i)); i++) {
    if (!(head.params >> i & 1) || shoal_batch_spread_param(&pool->batch, param)) continue;
    return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for %s", param->spec.name);
  }
  return SHOAL_OK;
}

shoal_message_head shoal_head_of(const shoal_pool* pool, const shoal_pool_request* request,
                                 size_t count) {
  const shoal_batch* batch = &pool->batch;
  shoal_message_head head = {request->kind, (uint32_t)count, !request->out,
                             .model_hash = batch->descriptor.model_hash};
  for (size_t i = 0; request->options && i < batch->num_reset_options; i++) {
    if (request->options[i].text) head.text_bytes += (uint32_t)strlen(request->options[i].text) + 1;
  }
  const shoal_named_field* param = NULL;
  for (size_t i = 0; has_state(request->kind) && (param = param_at(batch, i)); i++) {
    if (shoal_param_column(batch, param)) head.params |= (uint64_t)1 << i;
  }
  return head;
}

//-------------------------------------------- layout ---------------------------------------------

typedef struct layout {
  const shoal_batch* batch;
  shoal_message* message;
  shoal_arena arena;
  size_t rows;
} layout;

static layout begin_layout(const shoal_pool* pool, shoal_message_head head, uint8_t* data,
                           shoal_message* message) {
  message->num_columns = 0;
  return (layout){&pool->batch, message, {data, .is_packed = true}, head.count};
}

static void add_column(layout* self, void* own, size_t row_bytes) {
  size_t index = self->message->num_columns++;
  self->message->columns[index].own = own;
  self->message->columns[index].packed = shoal_arena_take(&self->arena, self->rows, row_bytes);
  self->message->columns[index].row_bytes = row_bytes;
}

// Adds the state columns that a shard keeps. Shared statistics and late stages are the driver's.
static void add_state(layout* self) {
  const shoal_batch* batch = self->batch;
  for (size_t i = 0; i < batch->descriptor.num_columns; i++) {
    const shoal_array_spec* column = &batch->descriptor.columns[i];
    if (!column->is_shared && !column->is_late)
      add_column(self, batch->state[i], batch->column_bytes[i]);
  }
}

static void add_carry(layout* self, const shoal_carry* carry) {
  size_t obs_bytes = shoal_shared_elements(self->batch->plan, SHOAL_OF_OBS) * sizeof(double);
  add_column(self, carry->events, sizeof *carry->events);
  size_t reward_bytes = self->batch->num_rewards * sizeof(double);
  if (carry->reward) add_column(self, carry->reward, reward_bytes);
  if (carry->reward) add_column(self, carry->samples[SHOAL_OF_RETURN], reward_bytes);
  if (obs_bytes) add_column(self, carry->samples[SHOAL_OF_OBS], obs_bytes);
  if (carry->final_obs) add_column(self, carry->final_obs, obs_bytes);
}

void shoal_lay_out_request(const shoal_pool* pool, shoal_message_head head, uint8_t* data,
                           shoal_message* message) {
  const shoal_batch* batch = &pool->batch;
  layout self = begin_layout(pool, head, data, message);
  shoal_arena* arena = &self.arena;
  shoal_arena_take(arena, 1, sizeof head);
  message->ids = shoal_arena_take(arena, head.count, sizeof *message->ids);
  if (head.kind == SHOAL_STEP) {
    add_column(&self, batch->workspaces->actions, batch->action_bytes);
    add_column(&self, batch->workspaces->was_float32, batch->env->takes_doubles_);
    add_column(&self, batch->workspaces->faults, sizeof *batch->workspaces->faults);
  }
  if (has_seeds(head.kind)) {
    message->seeds = shoal_arena_take(arena, head.count, sizeof *message->seeds);
    message->seeded = shoal_arena_take(arena, head.count, sizeof *message->seeded);
    message->mask = shoal_arena_take(arena, head.count, sizeof *message->mask);
    message->options = shoal_arena_take(arena, batch->num_reset_options, sizeof *message->options);
    message->texts = shoal_arena_take(arena, head.text_bytes, sizeof *message->texts);
  }
  if (has_state(head.kind)) add_state(&self);
  const shoal_named_field* param = NULL;
  for (size_t i = 0; head.params && (param = param_at(batch, i)); i++) {
    if (head.params >> i & 1)
      add_column(&self, shoal_param_column(batch, param), shoal_array_bytes(&param->spec));
  }
  message->size = arena->used;
}

void shoal_lay_out_reply(const shoal_pool* pool, shoal_message_head head, uint8_t* data,
                         shoal_message* message) {
  const shoal_batch* batch = &pool->batch;
  layout self = begin_layout(pool, head, data, message);
  message->failures = shoal_arena_take(&self.arena, 1, sizeof *message->failures);
  message->results.out = (shoal_timestep){0};
  if (head.kind == SHOAL_SAVE) add_state(&self);
  if (shoal_has_results(head.kind)) {
    add_column(&self, batch->phase, sizeof *batch->phase);
    add_column(&self, batch->workspaces->elapsed, sizeof *batch->workspaces->elapsed);
    add_column(&self, batch->workspaces->faults, sizeof *batch->workspaces->faults);
    if (shoal_plan_shares(batch->plan)) add_carry(&self, &pool->sharing.carry);
    bool has_finals =
        batch->spec.autoreset == SHOAL_SAME_STEP && (head.kind == SHOAL_STEP || head.is_held);
    shoal_timestep_place(&batch->table, head.count, true, has_finals, &self.arena,
                         &message->results);
  }
  message->size = self.arena.used;
}

//------------------------------------------- copying ---------------------------------------------

static void copy_columns(const shoal_message* message, shoal_selection envs, size_t first_env,
                         bool is_packing) {
  shoal_span span = {0};
  for (size_t row = 0; row < envs.count; row += span.count) {
    span = shoal_span_at(envs.ids, row, envs.count);
    for (size_t i = 0; i < message->num_columns; i++) {
      size_t bytes = message->columns[i].row_bytes;
      uint8_t* own = message->columns[i].own + (first_env + span.env) * bytes;
      uint8_t* packed = message->columns[i].packed + row * bytes;
      memcpy(is_packing ? packed : own, is_packing ? own : packed, span.count * bytes);
    }
  }
}

void shoal_pack_columns(const shoal_message* message, shoal_selection envs, size_t first_env) {
  copy_columns(message, envs, first_env, true);
}

void shoal_unpack_columns(const shoal_message* message, shoal_selection envs, size_t first_env) {
  copy_columns(message, envs, first_env, false);
}

// An option's `text` is then only a mark that it has one.
static void write_options(const shoal_batch* batch, const shoal_option* options,
                          const shoal_message* message) {
  char* next = message->texts;
  for (size_t i = 0; options && i < batch->num_reset_options; i++) {
    message->options[i] = options[i];
    if (options[i].text) next = stpcpy(next, options[i].text) + 1;
  }
}

void shoal_write_request(const shoal_pool* pool, const shoal_pool_request* request,
                         shoal_request_part part, uint8_t* data) {
  shoal_message_head head = shoal_head_of(pool, request, part.count);
  shoal_message message;
  shoal_lay_out_request(pool, head, data, &message);
  memcpy(data, &head, sizeof head);
  for (size_t i = 0; i < part.count; i++) {
    size_t row = part.rows ? (size_t)part.rows[i] : i;
    size_t env = shoal_selected(request->envs, row);
    message.ids[i] = (int32_t)(env - part.first_env);
    if (!has_seeds(request->kind)) continue;
    message.seeded[i] = shoal_seed_of_row(request->reset, env, row, &message.seeds[i]);
    message.mask[i] = !request->reset->mask || request->reset->mask[row];
  }
  if (has_seeds(request->kind)) write_options(&pool->batch, request->options, &message);
  shoal_pack_columns(&message, (shoal_selection){message.ids, part.count}, part.first_env);
}
