// The public calls that take a struct which the caller fills, and which may grow.
//
// The macros in shoal/pool.h pass the size that each struct had when the caller was compiled. These
// functions pad a shorter struct with zeros, which mean "as before", and call the engine.

#include <string.h>

#include "engine/pool/pool_internal.h"

// The sizes in the first release, whose programs call the plain names and pass none.
enum { FIRST_POOL_DESC = 80, FIRST_TIMESTEP = 80, FIRST_RESET_DESC = 72 };

// Copies a caller's struct to the start of a zeroed one of today's size. Returns that, or NULL for
// NULL.
static const void* pad(void* padded, const void* given, size_t given_size) {
  return given ? memcpy(padded, given, given_size) : NULL;
}

static shoal_status fail_newer(shoal_error* error) {
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "this program was compiled with the headers of a newer Shoal than it links");
}

// Refuses an env whose results would not fit the arrays that the caller is likely to make.
static shoal_status check_room(const shoal_batch* batch, const shoal_pool_desc* desc,
                               shoal_error* error) {
  if (!shoal_layout_is_public(&batch->spec.layout)) {
    return shoal_fail(
        error, SHOAL_BAD_VALUE,
        "%s has more outputs or axes than a shoal_layout can describe; use it from Python",
        batch->name);
  }
  if (batch->num_rewards == 1 || desc->allows_players) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "%s has a reward for each of %zu players; make room for them, and set "
                    "allows_players",
                    batch->name, batch->num_rewards);
}

//--------------------------------------- with their sizes ----------------------------------------

shoal_status shoal_pool_create_(size_t desc_size, const shoal_pool_desc* desc, shoal_pool** pool,
                                shoal_error* error) {
  if (pool) *pool = NULL;
  shoal_pool_desc padded = {0};
  if (desc_size > sizeof padded) return fail_newer(error);
  shoal_status status =
      shoal_pool_create_ex(pad(&padded, desc, desc_size), (shoal_pool_setup){0}, pool, error);
  if (status || !pool) return status;
  status = check_room(&(*pool)->batch, &padded, error);
  if (!status) return SHOAL_OK;
  shoal_pool_destroy(*pool);
  *pool = NULL;
  return status;
}

shoal_status shoal_pool_reset_(size_t desc_size, size_t out_size, shoal_pool* pool,
                               const shoal_reset_desc* desc, const shoal_timestep* out,
                               shoal_error* error) {
  shoal_reset_desc padded_desc = {0};
  shoal_timestep padded_out = {0};
  if (desc_size > sizeof padded_desc || out_size > sizeof padded_out) return fail_newer(error);
  return shoal_pool_reset_ex(pool, pad(&padded_desc, desc, desc_size),
                             pad(&padded_out, out, out_size), error);
}

shoal_status shoal_pool_step_(size_t out_size, shoal_pool* pool, shoal_array actions,
                              shoal_array env_ids, const shoal_timestep* out, shoal_error* error) {
  shoal_timestep padded = {0};
  if (out_size > sizeof padded) return fail_newer(error);
  return shoal_pool_step_ex((shoal_call_flags){0}, pool, actions, env_ids,
                            pad(&padded, out, out_size), error);
}

shoal_status shoal_pool_async_reset_(size_t desc_size, shoal_pool* pool,
                                     const shoal_reset_desc* desc, shoal_error* error) {
  shoal_reset_desc padded = {0};
  if (desc_size > sizeof padded) return fail_newer(error);
  return shoal_pool_async_reset_ex(pool, pad(&padded, desc, desc_size), error);
}

shoal_status shoal_pool_recv_(size_t out_size, shoal_pool* pool, size_t count,
                              const shoal_timestep* out, shoal_error* error) {
  shoal_timestep padded = {0};
  if (out_size > sizeof padded) return fail_newer(error);
  return shoal_pool_recv_ex(pool, count, pad(&padded, out, out_size), error);
}

//-------------------------------------- by their plain names -------------------------------------

#undef shoal_pool_create
#undef shoal_pool_reset
#undef shoal_pool_step
#undef shoal_pool_async_reset
#undef shoal_pool_recv

shoal_status shoal_pool_create(const shoal_pool_desc* desc, shoal_pool** pool, shoal_error* error) {
  return shoal_pool_create_(FIRST_POOL_DESC, desc, pool, error);
}

shoal_status shoal_pool_reset(shoal_pool* pool, const shoal_reset_desc* desc,
                              const shoal_timestep* out, shoal_error* error) {
  return shoal_pool_reset_(FIRST_RESET_DESC, FIRST_TIMESTEP, pool, desc, out, error);
}

shoal_status shoal_pool_step(shoal_pool* pool, shoal_array actions, shoal_array env_ids,
                             const shoal_timestep* out, shoal_error* error) {
  return shoal_pool_step_(FIRST_TIMESTEP, pool, actions, env_ids, out, error);
}

shoal_status shoal_pool_async_reset(shoal_pool* pool, const shoal_reset_desc* desc,
                                    shoal_error* error) {
  return shoal_pool_async_reset_(FIRST_RESET_DESC, pool, desc, error);
}

shoal_status shoal_pool_recv(shoal_pool* pool, size_t count, const shoal_timestep* out,
                             shoal_error* error) {
  return shoal_pool_recv_(FIRST_TIMESTEP, pool, count, out, error);
}
