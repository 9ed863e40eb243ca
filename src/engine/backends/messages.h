// The messages between a driver and one of its shards: a request, and the reply to it.
//
// A message is a run of arrays with a row for each env of the request. Most are rows of the pool's
// own columns, which one end packs and the other unpacks. Both ends find every array by the same
// function, from the request's head. They must run the same Shoal on the same byte order.

#ifndef SHOAL_ENGINE_BACKENDS_MESSAGES_H_
#define SHOAL_ENGINE_BACKENDS_MESSAGES_H_

#include "engine/pool/pool_internal.h"

// The start of a request, from which the sizes of both messages follow.
typedef struct shoal_message_head {
  uint32_t kind;  // a shoal_request_kind
  uint32_t count;
  uint32_t is_held;  // the results are for recv
  uint32_t text_bytes;
  uint64_t params;  // a bit for each of the batch's params that the request has
  uint64_t model_hash;
} shoal_message_head;

enum { SHOAL_MAX_MESSAGE_COLUMNS = SHOAL_MAX_COLUMNS + SHOAL_MAX_NAMED_FIELDS };

// Where the arrays of one message are. While it is only being measured, they are NULL.
typedef struct shoal_message {
  size_t size;
  size_t num_columns;
  struct {
    uint8_t* own;  // the pool's, by env
    uint8_t* packed;
    size_t row_bytes;
  } columns[SHOAL_MAX_MESSAGE_COLUMNS];

  // of a request
  int32_t* ids;  // counted from the shard's first env
  shoal_seed* seeds;
  uint8_t* seeded;
  uint8_t* mask;
  shoal_option* options;
  char* texts;  // those of the options in turn, each with its terminator

  // of a reply
  shoal_failures* failures;
  shoal_timestep_arrays results;
} shoal_message;

// Some rows of a request, whose envs are all one shard's.
typedef struct shoal_request_part {
  const int32_t* rows;  // NULL for all of them
  size_t count;
  size_t first_env;  // of the shard
} shoal_request_part;

shoal_message_head shoal_head_of(const shoal_pool* pool, const shoal_pool_request* request,
                                 size_t count);

// These find the arrays of a message at `data`, or for NULL only measure it.
void shoal_lay_out_request(const shoal_pool* pool, shoal_message_head head, uint8_t* data,
                           shoal_message* message);
void shoal_lay_out_reply(const shoal_pool* pool, shoal_message_head head, uint8_t* data,
                         shoal_message* message);

// Writes part of a request at `data`, which has room for it.
void shoal_write_request(const shoal_pool* pool, const shoal_pool_request* request,
                         shoal_request_part part, uint8_t* data);

// Gives each env its own value of every param that a request has, so that it can be unpacked.
shoal_status shoal_spread_params_of(shoal_pool* pool, shoal_message_head head, shoal_error* error);

// Copy the rows of a message's columns from the pool, and into it. The env of row i is
// `first_env` + `envs.ids[i]`.
void shoal_pack_columns(const shoal_message* message, shoal_selection envs, size_t first_env);
void shoal_unpack_columns(const shoal_message* message, shoal_selection envs, size_t first_env);

#endif  // SHOAL_ENGINE_BACKENDS_MESSAGES_H_
