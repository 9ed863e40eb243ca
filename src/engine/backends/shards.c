// The driver's side of shards.h.

#include "engine/backends/shards.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/system.h"
#include "engine/backends/messages.h"
#include "engine/backends/remote.h"

// One shard's part of a request, from when it is made until its reply has come.
typedef struct pending {
  struct pending* next;
  uint64_t number;
  bool is_sent;
  shoal_message_head head;
  shoal_bytes request;
  const int32_t* ids;  // in the request
  int32_t rows[];      // those of the call; the request's bytes follow
} pending;

typedef struct shard {
  size_t first_env;
  size_t num_envs;
  pending* oldest;  // a list; a shard takes one request at a time
  pending* made;    // within `start`
  size_t num_rows;  // likewise
} shard;

typedef struct shards {
  shoal_remote remote;
  shoal_link link;
  uint64_t num_requests;
  size_t count;
  shard* list;
  size_t* busy;  // room for the indices of those that have a request
  void* block;
} shards;

static shard* shard_of(const shoal_pool* pool, size_t env) {
  const shards* self = pool->backend_state;
  return &self->list[shoal_worker_of(env, self->count, pool->batch.spec.num_envs)];
}

//------------------------------------------- sending ---------------------------------------------

static pending* allocate_part(const shoal_pool* pool, const shoal_pool_request* request,
                              size_t count) {
  shoal_message_head head = shoal_head_of(pool, request, count);
  shoal_message message;
  shoal_lay_out_request(pool, head, NULL, &message);
  size_t offset = sizeof(pending) + (count + count % 2) * sizeof(int32_t);
  pending* made = calloc(1, offset + message.size);
  if (!made) return NULL;
  shoal_lay_out_request(pool, head, (uint8_t*)made + offset, &message);
  *made = (pending){
      .head = head, .request = {(uint8_t*)made + offset, message.size}, .ids = message.ids};
  return made;
}

// Allocates a part for each shard that has some of a request's envs, or else none.
static bool allocate_parts(const shoal_pool* pool, const shoal_pool_request* request) {
  const shards* self = pool->backend_state;
  shard* end = self->list + self->count;
  for (size_t row = 0; row < request->envs.count; row++) {
    shard_of(pool, shoal_selected(request->envs, row))->num_rows++;
  }
  bool has_all = true;
  for (shard* each = self->list; each < end; each++) {
    each->made = each->num_rows ? allocate_part(pool, request, each->num_rows) : NULL;
    has_all &= each->made || !each->num_rows;
    each->num_rows = 0;
  }
  for (shard* each = self->list; !has_all && each < end; each++) free(each->made);
  return has_all;
}

static shoal_status start(shoal_pool* pool, const shoal_pool_request* request, shoal_error* error) {
  shards* self = pool->backend_state;
  if (!allocate_parts(pool, request)) {
    shoal_error cause = {"there was no memory for a message to the workers"};
    bool has_changed_columns = request->kind == SHOAL_LOAD || request->kind == SHOAL_RESUME;
    if (has_changed_columns) shoal_pool_break(pool, &cause);
    return shoal_fail(error, SHOAL_NO_MEMORY, "%s", cause.message);
  }
  for (size_t row = 0; row < request->envs.count; row++) {
    shard* owner = shard_of(pool, shoal_selected(request->envs, row));
    owner->made->rows[owner->num_rows++] = (int32_t)row;
  }

  for (shard* each = self->list; each < self->list + self->count; each++) {
    if (!each->made) continue;
    shoal_request_part part = {each->made->rows, each->num_rows, each->first_env};
    shoal_write_request(pool, request, part, (uint8_t*)each->made->request.data);
    each->made->number = ++self->num_requests;
    each->num_rows = 0;
    pending** last = &each->oldest;
    while (*last) last = &(*last)->next;
    *last = each->made;
  }
  return SHOAL_OK;
}

// Sends each shard its oldest request, unless it has that already.
static shoal_status send_due(const shards* self, shoal_error* error) {
  for (size_t i = 0; i < self->count; i++) {
    pending* due = self->list[i].oldest;
    if (!due || due->is_sent) continue;
    shoal_pool_request part = {due->head.kind, {due->ids, due->head.count}};
    shoal_status status =
        self->link.begin(self->link.context, i, due->number, due->request, &part, error);
    if (status) return status;
    due->is_sent = true;
  }
  return SHOAL_OK;
}

//------------------------------------------ receiving --------------------------------------------

// Copies a reply's results straight to a caller who waits for them, and otherwise holds them.
static void copy_results(shoal_pool* pool, const shard* from, const shoal_timestep* results) {
  const shoal_remote* remote = pool->backend_state;
  const pending* part = from->oldest;
  bool is_direct = remote->out && !part->head.is_held;
  const int32_t* targets = is_direct ? part->rows : part->ids;
  shoal_timestep held = pool->held.out;
  if (!results->final_outputs) held.final_outputs = NULL;
  shoal_span run = {0};
  for (size_t row = 0; row < part->head.count; row += run.count) {
    run = shoal_span_at(targets, row, part->head.count);
    shoal_span span = {row, run.env + (is_direct ? 0 : from->first_env), run.count};
    shoal_copy_timestep(&pool->batch, results, span, is_direct ? remote->out : &held);
  }
}

static shoal_status take_reply(shoal_pool* pool, shard* from, shoal_bytes bytes,
                               shoal_error* error) {
  pending* part = from->oldest;
  shoal_message reply;
  shoal_lay_out_reply(pool, part->head, NULL, &reply);
  if (reply.size != bytes.size) {
    return shoal_fail(error, SHOAL_BAD_STATE, "a worker's env has other arrays than the driver's");
  }
  shoal_lay_out_reply(pool, part->head, (uint8_t*)bytes.data, &reply);
  shoal_unpack_columns(&reply, (shoal_selection){part->ids, part->head.count}, from->first_env);
  if (shoal_has_results(part->head.kind)) copy_results(pool, from, &reply.results.out);
  shoal_failures failures;
  memcpy(&failures, reply.failures, sizeof failures);
  shoal_failures_move(&failures, from->first_env, &pool->failures);

  for (size_t row = 0; row < part->head.count; row++) {
    shoal_remote_finish(pool, from->first_env + (size_t)part->ids[row]);
  }
  from->oldest = part->next;
  free(part);
  return SHOAL_OK;
}

// Lists the shards that have a request, oldest first. The link takes the first that has replied, so
// in any fixed order a slow caller would never hear from the last ones.
static size_t list_busy(const shards* self) {
  size_t count = 0;
  for (size_t i = 0; i < self->count; i++) {
    const pending* part = self->list[i].oldest;
    if (!part) continue;
    size_t place = count++;
    for (; place && self->list[self->busy[place - 1]].oldest->number > part->number; place--) {
      self->busy[place] = self->busy[place - 1];
    }
    self->busy[place] = i;
  }
  return count;
}

static shoal_status await_reply(shoal_pool* pool, int64_t deadline, shoal_error* error) {
  const shards* self = pool->backend_state;
  size_t num_busy = list_busy(self);
  size_t index = 0;
  shoal_bytes reply = {0};
  shoal_status status =
      self->link.receive(self->link.context, self->busy, num_busy, deadline, &index, &reply, error);
  if (!status) status = shoal_pool_check_health(pool, error);
  return status || !reply.data ? status : take_reply(pool, &self->list[index], reply, error);
}

static shoal_status receive(shoal_pool* pool, size_t missing, int64_t deadline,
                            shoal_error* error) {
  shoal_error cause;
  shoal_status status = send_due(pool->backend_state, &cause);
  if (!status && missing) status = await_reply(pool, deadline, &cause);
  if (!status && missing) status = send_due(pool->backend_state, &cause);
  if (status && status != SHOAL_TIMEOUT) shoal_pool_break(pool, &cause);
  return status ? shoal_fail(error, status, "%s", cause.message) : SHOAL_OK;
}

static void collect(shoal_pool* pool, shoal_selection envs, const shoal_timestep* out) {
  const shoal_remote* remote = pool->backend_state;
  (remote->out ? shoal_pass_report : shoal_pass_collect)(pool, envs, out);
}

static shoal_status await_one(shoal_pool* pool, size_t* count, shoal_error* error) {
  if (pool->setup.role != SHOAL_DRIVER)
    return shoal_fail(error, SHOAL_BAD_STATE, "the pool has no shards");
  if (!pool->num_in_flight) {
    return shoal_fail(error, SHOAL_BAD_STATE, "no envs are in flight; send to some first");
  }
  shoal_status status = shoal_remote_poll(pool, 1, SHOAL_NEVER, &(bool){false}, error);
  if (status) return status;
  const shard* first = shard_of(pool, shoal_queue_peek(&pool->queue));
  *count = shoal_queue_promote(&pool->queue, first->first_env, first->first_env + first->num_envs,
                               pool->ids);
  return SHOAL_OK;
}

shoal_status shoal_shards_await_one(shoal_pool* pool, size_t* count, shoal_error* error) {
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  status = await_one(pool, count, error);
  shoal_pool_leave(pool);
  return status;
}

//----------------------------------------- the backend -------------------------------------------

static void close_shards(shoal_pool* pool) {
  shards* self = pool->backend_state;
  for (shard* each = self->list; each < self->list + self->count; each++) {
    for (pending *part = each->oldest, *next = NULL; part; part = next) {
      next = part->next;
      free(part);
    }
  }
  free(self->block);
}

static const shoal_backend backend = {shoal_remote_run,
                                      shoal_remote_finish_overdue,
                                      shoal_remote_submit,
                                      shoal_remote_poll,
                                      collect,
                                      close_shards,
                                      .is_remote = true};

static shards* place(size_t count, shoal_arena* arena) {
  shards* self = shoal_arena_take(arena, 1, sizeof *self);
  shard* list = shoal_arena_take(arena, count, sizeof *list);
  size_t* busy = shoal_arena_take(arena, count, sizeof *busy);
  if (self)
    *self = (shards){
        {start, receive, .runs_handlers = true}, .count = count, .list = list, .busy = busy};
  return self;
}

shoal_status shoal_shards_attach(shoal_pool* pool, size_t num_shards, shoal_link link,
                                 shoal_error* error) {
  shoal_arena arena = {0};
  place(num_shards, &arena);
  void* block = shoal_arena_fill(&arena);
  if (!block) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the shards");
  shards* self = place(num_shards, &arena);
  self->block = block;
  self->link = link;
  size_t num_envs = pool->batch.spec.num_envs;
  for (size_t i = 0; i < num_shards; i++) {
    size_t first = shoal_first_env_of(i, num_shards, num_envs);
    self->list[i] = (shard){first, shoal_first_env_of(i + 1, num_shards, num_envs) - first};
  }
  pool->backend_state = self;
  pool->backend = &backend;
  return SHOAL_OK;
}
