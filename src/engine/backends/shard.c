// A shard's side of shards.h.

#include <string.h>

#include "engine/backends/messages.h"
#include "engine/backends/shards.h"
#include "engine/pool/checks.h"

static shoal_status fail_foreign(shoal_error* error) {
  shoal_fail(error, SHOAL_BAD_VALUE,
             "a worker's env is not the driver's; install the same Shoal and the same packages of "
             "the env on every node");
  return SHOAL_BAD_VALUE;
}

// Checks that a request is one that this pool could have written, and finds its arrays.
static shoal_status read_request(shoal_pool* pool, shoal_bytes bytes, shoal_message_head* head,
                                 shoal_message* message, shoal_error* error) {
  const shoal_batch* batch = &pool->batch;
  if (bytes.size < sizeof *head || (uintptr_t)bytes.data % sizeof(double))
    return fail_foreign(error);
  memcpy(head, bytes.data, sizeof *head);
  if (head->kind > SHOAL_LOAD || head->count > batch->spec.num_envs ||
      head->model_hash != batch->descriptor.model_hash ||
      (head->kind == SHOAL_CALL && !batch->env->host_)) {
    return fail_foreign(error);
  }
  shoal_status status = shoal_spread_params_of(pool, *head, error);
  if (status) return status;
  shoal_lay_out_request(pool, *head, NULL, message);
  if (message->size != bytes.size) return fail_foreign(error);
  shoal_lay_out_request(pool, *head, (uint8_t*)bytes.data, message);
  for (size_t row = 0; row < head->count; row++) {
    if ((size_t)message->ids[row] >= batch->spec.num_envs) return fail_foreign(error);
  }
  return SHOAL_OK;
}

static void read_options(const shoal_batch* batch, const shoal_message* message,
                         shoal_option* options) {
  const char* text = message->texts;
  for (size_t i = 0; i < batch->num_reset_options; i++) {
    const shoal_option* sent = &message->options[i];
    options[i] = (shoal_option){batch->default_reset_options[i].name, sent->number, sent->second,
                                sent->is_pair, sent->text ? text : NULL};
    if (sent->text) text += strlen(text) + 1;
  }
}

static shoal_status carry_out(shoal_pool* pool, shoal_message_head head, const shoal_message* asked,
                              const shoal_timestep* out, shoal_error* error) {
  shoal_pool_request request = {head.kind, {asked->ids, head.count}, out};
  shoal_reset_desc desc = {0};
  shoal_option options[SHOAL_MAX_FIELDS];
  if (head.kind == SHOAL_RESET || head.kind == SHOAL_SEED) {
    desc = (shoal_reset_desc){.mask = asked->mask, .seeds = asked->seeds, .seeded = asked->seeded};
    request.reset = &desc;
  }
  if (head.kind == SHOAL_SEED) request.sequel = shoal_end_unstarted;
  if (head.kind == SHOAL_RESET) {
    read_options(&pool->batch, asked, options);
    request.options = options;
  }
  shoal_unpack_columns(asked, request.envs, 0);
  shoal_status status = shoal_threads.run(pool, &request, error);
  if (status || head.kind != SHOAL_RESET) return status;

  shoal_span span = {0};
  for (size_t row = 0; row < head.count; row += span.count) {
    span = shoal_span_at(asked->ids, row, head.count);
    shoal_write_reset_as_step(&pool->batch, pool->batch.workspaces, span, out);
  }
  return SHOAL_OK;
}

shoal_status shoal_shard_measure(shoal_pool* pool, shoal_bytes request, size_t* size,
                                 shoal_error* error) {
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  shoal_message_head head = {0};
  shoal_message message;
  status = read_request(pool, request, &head, &message, error);
  if (!status) {
    shoal_lay_out_reply(pool, head, NULL, &message);
    *size = message.size;
  }
  shoal_pool_leave(pool);
  return status;
}

shoal_status shoal_shard_serve(shoal_pool* pool, shoal_bytes request, uint8_t* reply,
                               shoal_error* error) {
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  pool->setup.role = SHOAL_SHARD;
  shoal_message_head head = {0};
  shoal_message asked = {0};
  shoal_message answer = {0};
  status = read_request(pool, request, &head, &asked, error);
  if (!status) {
    shoal_lay_out_reply(pool, head, reply, &answer);
    status = carry_out(pool, head, &asked, &answer.results.out, error);
  }
  if (!status) {
    shoal_pack_columns(&answer, (shoal_selection){asked.ids, head.count}, 0);
    memset(answer.failures, 0, sizeof *answer.failures);
    shoal_failures_move(&pool->failures, 0, answer.failures);
  }
  shoal_pool_leave(pool);
  return status;
}

shoal_status shoal_shard_checkpoint(shoal_pool* pool, uint8_t* request, size_t* size,
                                    shoal_error* error) {
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  shoal_pool_request load = {SHOAL_LOAD, {NULL, pool->batch.spec.num_envs}};
  shoal_message message;
  shoal_lay_out_request(pool, shoal_head_of(pool, &load, load.envs.count), NULL, &message);
  *size = message.size;
  if (request)
    shoal_write_request(pool, &load, (shoal_request_part){NULL, load.envs.count}, request);
  shoal_pool_leave(pool);
  return SHOAL_OK;
}
