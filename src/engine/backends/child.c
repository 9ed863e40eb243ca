// A child process's side of processes.h.

#include <sched.h>
#include <string.h>

#include "base/system.h"
#include "base/system_processes.h"
#include "engine/backends/mailbox.h"
#include "engine/backends/processes.h"

// How long a child waits for its next command before it sleeps, unless the children outnumber the
// cores. It yields meanwhile, as the parent may need its core.
enum { SPIN_NANOS = 100000 };

// Waits until the parent has sent command number `number`, or returns false if it never will.
static bool await_command(shoal_mailbox* mailbox, uint64_t number, int socket, bool spins) {
  if (atomic_load(&mailbox->num_sent) > number) return true;
  for (int64_t end = shoal_now() + SPIN_NANOS; spins && shoal_now() < end; sched_yield()) {
    if (atomic_load(&mailbox->num_sent) > number) return true;
  }
  struct pollfd parent = {socket};
  while (!parent.revents) {
    atomic_store(&mailbox->is_asleep, true);
    if (atomic_load(&mailbox->num_sent) > number) break;
    shoal_sleep_on(&parent, 1, SHOAL_NEVER);
  }
  atomic_store(&mailbox->is_asleep, false);
  return !parent.revents;
}

static shoal_status carry_out(shoal_pool* pool, const shoal_mailbox* mailbox, shoal_command command,
                              shoal_error* error) {
  shoal_pool_request request = {(shoal_request_kind)command.kind, {&command.env, 1}};
  if (request.kind != SHOAL_RESET) return shoal_threads.run(pool, &request, error);

  shoal_option options[SHOAL_MAX_FIELDS];
  for (size_t i = 0; i < pool->batch.num_reset_options; i++) {
    options[i] = pool->batch.default_reset_options[i];
    options[i].number = options[i].second = mailbox->reset_options[i];
  }
  request.reset = &(shoal_reset_desc){.mask = &command.mask};
  request.options = options;
  return shoal_threads.run(pool, &request, error);
}

static void note_done(shoal_mailbox* mailbox, uint64_t num_done, int socket) {
  atomic_store(&mailbox->num_done, num_done);
  uint64_t wake_at = atomic_load(&mailbox->wake_at);
  if (wake_at && num_done >= wake_at && atomic_exchange(&mailbox->wake_at, 0)) shoal_wake(socket);
}

shoal_status shoal_child_serve(shoal_pool* pool, size_t index, size_t num_processes, int socket,
                               shoal_error* error) {
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  shoal_child self = shoal_child_at(pool, index, num_processes);
  uint64_t number = atomic_load(&self.mailbox->num_done);
  shoal_never_preempt();  // or it could stop the parent before that has woken the others
  bool spins = num_processes <= (size_t)shoal_system_limits().cores;
  while (!status && await_command(self.mailbox, number, socket, spins)) {
    status = carry_out(pool, self.mailbox, *shoal_command_at(&self, number), error);
    if (!status) note_done(self.mailbox, ++number, socket);
  }
  shoal_pool_leave(pool);
  return status;
}
