// Replays recorded states and controls through mj_step alone: the least that a MuJoCo env costs.

#include <stdatomic.h>
#include <stddef.h>

typedef struct replay {
  void (*step)(const void* model, void* data);
  void (*set_state)(const void* model, void* data, const double* state, int parts);
  const void* model;
  const double* states;  // with the controls, a row for each env step
  size_t rows, width;
  int parts, frame_skip;
  atomic_size_t next;
} replay;

// Steps rows until none is left. Each thread calls this with its own mjData.
void replay_steps(replay* self, void* data) {
  for (size_t row = self->next++; row < self->rows; row = self->next++) {
    self->set_state(self->model, data, self->states + row * self->width, self->parts);
    for (int i = 0; i < self->frame_skip; i++) self->step(self->model, data);
  }
}
