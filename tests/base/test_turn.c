#include "base/turn.h"
#include "check.h"

static shoal_turn turn;
static int counter;

static void* count_up(void* unused) {
  for (int i = 0; i < 5000; i++) {
    while (!shoal_turn_take(&turn, i % 2)) continue;
    counter++;
    shoal_turn_give(&turn);
  }
  return unused;
}

static void* give_up(void* unused) {
  CHECK(!shoal_turn_take(&turn, 5));
  return unused;
}

static void* take_once(void* unused) {
  CHECK(shoal_turn_take(&turn, 0));
  counter = -1;
  shoal_turn_give(&turn);
  return unused;
}

static bool someone_waits(void) {
  pthread_mutex_lock(&turn.mutex);
  bool waits = turn.line != NULL;
  pthread_mutex_unlock(&turn.mutex);
  return waits;
}

int main(void) {
  shoal_turn_init(&turn);
  run_together(4, count_up, NULL);
  CHECK(counter == 20000);

  // waiters that give up leave the line
  CHECK(shoal_turn_take(&turn, 0));
  run_together(3, give_up, NULL);
  CHECK(!someone_waits());

  // a holder that comes straight back goes behind whoever was waiting
  pthread_t waiter = start_thread(take_once, NULL);
  while (!someone_waits()) sleep_ms(1);
  shoal_turn_give(&turn);
  CHECK(shoal_turn_take(&turn, 0));
  CHECK(counter == -1);
  shoal_turn_give(&turn);

  pthread_join(waiter, NULL);
  CHECK(!shoal_turn_is_taken(&turn));
  shoal_turn_destroy(&turn);
  return 0;
}
