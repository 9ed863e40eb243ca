// A batch's episodes as its callers see them: the rules of episodes.h, inside any wrappers.
//
// wrapped.c runs a plan (engine/wrappers/plan.h) around those rules, and is likewise compiled once
// per instruction set and into a GPU's kernels. The functions here choose between the two, so a
// batch with no wrappers pays one test for each span.
//
// Every call changes its envs, and then reports them. If the plan shares statistics, the changes
// leave their values in the workspace's carry. The caller must then finish them all and call
// shoal_share (sharing.h) before it reports any, and must report each env once.

#ifndef SHOAL_ENGINE_STEP_WRAPPED_H_
#define SHOAL_ENGINE_STEP_WRAPPED_H_

#include "engine/step/moments.h"

typedef struct shoal_wrapped {
  void (*advance_wrapped)(const shoal_batch* batch, const shoal_workspace* workspace,
                          shoal_spans spans, const shoal_timestep* out);
  void (*begin_wrapped)(const shoal_batch* batch, const shoal_workspace* workspace, shoal_span span,
                        const uint8_t* mask);
  void (*reset_ended_wrapped)(const shoal_batch* batch, const shoal_workspace* workspace,
                              shoal_spans spans);
  void (*report_finals_wrapped)(const shoal_batch* batch, const shoal_workspace* workspace,
                                shoal_span span, const shoal_timestep* out);
  void (*report_wrapped)(const shoal_batch* batch, const shoal_workspace* workspace,
                         shoal_span span, const shoal_timestep* out);

  // The two halves of that report, for two processes. The first writes the outputs that need the
  // env's state. The second needs only the carry and the late stages' columns.
  void (*report_early)(const shoal_batch* batch, const shoal_workspace* workspace, shoal_span span,
                       const shoal_timestep* out);
  void (*report_late)(const shoal_batch* batch, const shoal_workspace* workspace, shoal_span span,
                      const shoal_timestep* out);

  // The functions of sums.h, in this instruction set: a whole block, and one element.
  void (*sum_block)(const shoal_samples* samples, size_t block);
  void (*sum_element)(const shoal_samples* samples, size_t element);
} shoal_wrapped;

SHOAL_DECLARE_VARIANTS(shoal_wrapped, shoal_wrapped);

#ifdef __CUDACC__
#include "engine/step/wrapped.c"
#endif

// Steps with the workspace's actions, and writes the step columns and any final outputs.
SHOAL_DEVICE_INLINE void shoal_advance(const shoal_batch* batch, const shoal_workspace* workspace,
                                       shoal_spans spans, const shoal_timestep* out) {
  if (batch->plan) {
    SHOAL_DISPATCH(batch->wrapped, advance_wrapped)(batch, workspace, spans, out);
  } else {
    SHOAL_DISPATCH(batch->episodes, advance)(batch, workspace, spans, out);
  }
}

// Tells the wrappers of a reset on request. `mask` is the call's, or NULL if every env was reset.
SHOAL_DEVICE_INLINE void shoal_begin(const shoal_batch* batch, const shoal_workspace* workspace,
                                     shoal_span span, const uint8_t* mask) {
  if (batch->plan) SHOAL_DISPATCH(batch->wrapped, begin_wrapped)(batch, workspace, span, mask);
}

// Follows a restore. It draws any frames, and in same-step mode resets the envs that have ended.
SHOAL_DEVICE_INLINE void shoal_reset_ended(const shoal_batch* batch,
                                           const shoal_workspace* workspace, shoal_spans spans) {
  if (batch->plan) {
    SHOAL_DISPATCH(batch->wrapped, reset_ended_wrapped)(batch, workspace, spans);
  } else {
    SHOAL_DISPATCH(batch->episodes, reset_ended)(batch, workspace, spans);
  }
}

// Writes a span's present outputs as its final ones, as a step that ends no episode would.
SHOAL_DEVICE_INLINE void shoal_report_finals(const shoal_batch* batch,
                                             const shoal_workspace* workspace, shoal_span span,
                                             const shoal_timestep* out) {
  if (batch->plan) {
    SHOAL_DISPATCH(batch->wrapped, report_finals_wrapped)(batch, workspace, span, out);
    return;
  }
  shoal_timestep finals = {out->final_outputs};
  finals.elapsed_step = out->final_elapsed_;
  SHOAL_DISPATCH(batch->episodes, report)(batch, workspace, span, &finals);
}

// Writes the rest of a timestep. With wrappers, it leaves out any array that `out` lacks.
SHOAL_DEVICE_INLINE void shoal_report(const shoal_batch* batch, const shoal_workspace* workspace,
                                      shoal_span span, const shoal_timestep* out) {
  if (batch->plan) {
    SHOAL_DISPATCH(batch->wrapped, report_wrapped)(batch, workspace, span, out);
  } else {
    SHOAL_DISPATCH(batch->episodes, report)(batch, workspace, span, out);
  }
}

// Gives the normalisers of a span's envs the statistics that they start with.
SHOAL_DEVICE_INLINE void shoal_start_statistics(const shoal_batch* batch,
                                                const shoal_workspace* workspace, shoal_span span) {
  SHOAL_UNROLL
  for (size_t which = 0; batch->plan && which < SHOAL_NUM_NORMALIZERS; which++) {
    shoal_normalizer normalizer = batch->plan->normalizers[which];
    size_t count = normalizer.is_shared && !batch->is_pure ? 1 : span.count;
    for (size_t row = 0; normalizer.elements && row < count; row++) {
      shoal_statistics own = shoal_statistics_at(batch, workspace, which, span.env + row);
      for (size_t i = 0; i < normalizer.elements; i++) own.variance[i] = 1;
      *own.count = 1e-4;  // as in Gymnasium's RunningMeanStd; the mean is zero already
      *(uint8_t*)shoal_wrapper_row(batch, workspace, normalizer.column + SHOAL_UPDATES,
                                   span.env + row) = true;
    }
  }
}

#endif  // SHOAL_ENGINE_STEP_WRAPPED_H_
