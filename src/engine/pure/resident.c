// The host's side of resident.cu: a batch's constants as C++ source, and a call as its parameter.

#include "engine/pure/resident.h"

#include <inttypes.h>
#include <stdlib.h>

__attribute__((format(printf, 2, 3))) static void emit(FILE* source, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vfprintf(source, format, arguments);
  va_end(arguments);
}

#define EMIT_NUMBER(member) emit(source, "  batch." #member " = %zu;\n", (size_t)batch->member)

// Includes a built-in env's file, and defines which hooks it has. The kernels call those by name.
static void emit_env(FILE* source, const shoal_env* env) {
  if (env->source_) emit(source, "#include \"%s\"\n", env->source_);
  emit(source, "#define SHOAL_HAS_OBSERVE %d\n", env->observe != NULL);
  emit(source, "#define SHOAL_HAS_SEED %d\n", env->seed != NULL);
  emit(source, "#define SHOAL_HAS_RESUME %d\n", env->resume != NULL);
  emit(source, "#define SHOAL_HAS_PLAYS_ON %d\n", env->plays_on != NULL);
  emit(source, "#define SHOAL_LIMIT_HIDES_TERMINATION %d\n", env->limit_hides_termination);
  emit(source, "#define SHOAL_TAKES_DOUBLES %d\n", env->takes_doubles_);
}

static void emit_field(FILE* source, const char* name, const shoal_array_spec* field) {
  emit(source, "  batch.%s = {NULL, (shoal_dtype)%d, {", name, (int)field->dtype);
  for (int axis = 0; axis < shoal_array_rank(field); axis++)
    emit(source, "%d, ", field->shape[axis]);
  emit(source, "}, %d};\n", field->choices);
  emit(source, "  batch.%s.member_offset = %zu;\n", name, field->member_offset);
}

static void emit_each_choices(FILE* source, const shoal_batch* batch) {
  const int32_t* each = batch->descriptor.action.each_choices;
  emit(source, "static constexpr int32_t shoal_each_choices[] = {");
  for (size_t i = 0; each && i < batch->action_elements; i++) emit(source, "%d, ", each[i]);
  emit(source, "0};\n");
}

// Writes a number and a comma. It is written as its bits, which is exact for every value and in
// every locale.
static void emit_double(FILE* source, double number) {
  uint64_t bits = 0;
  memcpy(&bits, &number, sizeof bits);
  emit(source, "__builtin_bit_cast(double, %" PRIu64 "ULL), ", bits);
}

static void emit_options(FILE* source, const char* name, const shoal_option* options) {
  for (size_t i = 0; i < SHOAL_MAX_FIELDS && options[i].name; i++) {
    emit(source, "  batch.%s[%zu] = {NULL, ", name, i);
    emit_double(source, options[i].number);
    emit_double(source, options[i].second);
    emit(source, "%d};\n", options[i].is_pair);
  }
}

static void emit_param_ranges(FILE* source, const shoal_batch* batch) {
  for (size_t i = 0; i < batch->num_options; i++) {
    const shoal_param_range* range = &batch->param_ranges[i];
    emit(source, "  batch.param_ranges[%zu] = {", i);
    emit_double(source, range->low);
    emit_double(source, range->high);
    emit(source, "%d, %zu};\n", range->whole, range->at_most);
  }
}

static void emit_stages(FILE* source, const char* name, const shoal_stages* stages) {
  emit(source, "  plan.%s.count = %zu;\n", name, stages->count);
  emit(source, "  plan.%s.first_late = %zu;\n", name, stages->first_late);
  for (size_t i = 0; i < stages->count; i++) {
    const shoal_stage* stage = &stages->list[i];
    emit(source, "  plan.%s.list[%zu] = {(Kind)%d, %zu, %zu, %zu, %zu, %zu, %zu, %d, ", name, i,
         (int)stage->kind, stage->period, stage->from, stage->to, stage->column, stage->constants,
         stage->count, stage->flag);
    emit_double(source, stage->first);
    emit_double(source, stage->second);
    emit(source, "};\n");
  }
}

static void emit_slots(FILE* source, const char* name, const shoal_plan_slot* slots, size_t count) {
  for (size_t i = 0; i < count; i++) {
    emit(source, "  plan.%s[%zu] = {(shoal_dtype)%d, %zu, %zu};\n", name, i, (int)slots[i].dtype,
         slots[i].elements, slots[i].offset);
  }
}

#define EMIT_PLANNED(member) emit(source, "  plan." #member " = %zu;\n", plan->member)

static void emit_plan(FILE* source, const shoal_plan* plan) {
  emit(source, "static constexpr double shoal_constants[] = {");
  for (size_t i = 0; i < plan->num_constants; i++) emit_double(source, plan->constants[i]);
  emit(source, "0};\n#define SHOAL_HAS_PLAN\n");
  emit(source, "template <class Kind, class Plan>\nconstexpr void shoal_fill_plan(Plan& plan) {\n");
  emit(source, "  plan.constants = shoal_constants;\n  plan.slot_rows = 1;\n");
  EMIT_PLANNED(substeps);
  EMIT_PLANNED(end_of_updates);
  EMIT_PLANNED(first_view);
  EMIT_PLANNED(num_slots);
  EMIT_PLANNED(num_outputs);
  EMIT_PLANNED(num_added);
  EMIT_PLANNED(num_obs);
  EMIT_PLANNED(first_late_added);
  EMIT_PLANNED(slot_room);
  EMIT_PLANNED(span_room);
  emit_stages(source, "actions", &plan->actions);
  emit_stages(source, "rewards", &plan->rewards);
  emit_stages(source, "observations", &plan->observations);
  emit_slots(source, "slots", plan->slots, plan->num_slots);
  emit_slots(source, "added", plan->added, plan->num_added);
  for (size_t i = 0; i < plan->num_outputs; i++) {
    emit(source, "  plan.output_slots[%zu] = %zu;\n", i, plan->output_slots[i]);
  }
  for (size_t i = 0; i < SHOAL_NUM_NORMALIZERS; i++) {
    shoal_normalizer own = plan->normalizers[i];
    emit(source, "  plan.normalizers[%zu] = {%zu, %zu, %d, %d};\n", i, own.elements, own.column,
         own.is_shared, own.updates);
  }
  emit(source, "}\n\n");
}

static void emit_batch(FILE* source, const shoal_batch* batch) {
  emit(source, "template <class Batch>\nconstexpr void shoal_fill(Batch& batch) {\n");
  emit(source, "  batch.spec.autoreset = (shoal_autoreset)%d;\n", (int)batch->spec.autoreset);
  EMIT_NUMBER(is_pure);
  EMIT_NUMBER(spec.max_episode_steps);
  EMIT_NUMBER(descriptor.num_env_columns);
  EMIT_NUMBER(descriptor.num_outputs);
  EMIT_NUMBER(num_options);
  EMIT_NUMBER(num_reset_options);
  EMIT_NUMBER(has_params);
  EMIT_NUMBER(descriptor.num_columns);
  EMIT_NUMBER(action_elements);
  EMIT_NUMBER(action_bytes);
  EMIT_NUMBER(descriptor.num_players);
  EMIT_NUMBER(num_rewards);
  EMIT_NUMBER(all_output_bytes);
  emit(source, "  batch.staging_rows = %d;\n", batch->staging_rows > 0);
  emit_options(source, "options", batch->options);
  emit_options(source, "default_reset_options", batch->default_reset_options);
  emit_param_ranges(source, batch);
  emit_field(source, "cast_action", &batch->cast_action);
  if (batch->descriptor.action.each_choices) {
    emit(source, "  batch.cast_action.each_choices = shoal_each_choices;\n");
  }
  for (size_t i = 0; i < batch->descriptor.num_columns; i++) {
    emit(source, "  batch.column_bytes[%zu] = batch.column_strides[%zu] = %zu;\n", i, i,
         batch->column_bytes[i]);
  }
  for (size_t i = 0; i < batch->descriptor.num_outputs; i++) {
    char name[48];
    (void)snprintf(name, sizeof name, "descriptor.outputs[%zu]", i);
    emit_field(source, name, &batch->descriptor.outputs[i]);
    emit(source, "  batch.output_bytes[%zu] = %zu;\n", i, batch->output_bytes[i]);
  }
  emit(source, "}\n\n");
}

char* shoal_resident_source(const shoal_batch* batch) {
  char* text = NULL;
  size_t size = 0;
  FILE* source = open_memstream(&text, &size);
  if (!source) return NULL;
  emit_env(source, batch->env);
  emit_each_choices(source, batch);
  emit_batch(source, batch);
  if (batch->plan) emit_plan(source, batch->plan);
  emit(source, "#include \"engine/pure/resident.cu\"\n");
  bool failed = ferror(source);
  if (fclose(source) == 0 && !failed) return text;
  free(text);
  return NULL;
}

bool shoal_can_be_resident(const shoal_batch* batch) {
  bool draws = batch->plan && batch->plan->num_drawn;
  return batch->env->is_portable && !draws && batch->table.num_outputs <= SHOAL_MAX_FIELDS &&
         batch->descriptor.num_columns <= SHOAL_MAX_RESIDENT_COLUMNS;
}

size_t shoal_resident_room(const shoal_batch* batch) {
  if (!shoal_plan_shares(batch->plan)) return 0;
  return shoal_sharing_place(batch, 1, 1, NULL, &(shoal_sharing){0}) * sizeof(double);
}

shoal_resident_call shoal_resident_pack(const shoal_batch* batch, const shoal_pure_call* call) {
  const shoal_timestep* out = &call->out;
  shoal_resident_call packed = {.rows = call->rows,
                                .keys = call->keys,
                                .key_words = call->key_words,
                                .terminated = out->terminated,
                                .truncated = out->truncated,
                                .reward = out->reward,
                                .elapsed_step = out->elapsed_step,
                                .has_final_outputs = out->final_outputs != NULL,
                                .narrow = out->narrow,
                                .faults = out->faults_,
                                .actions = call->actions,
                                .limits = call->limits,
                                .final_elapsed = out->final_elapsed_,
                                .mask = call->mask,
                                .has_reset_options = call->reset_options != NULL,
                                .group_rows = call->group_rows ? call->group_rows : call->rows};
  for (size_t i = 0; i < batch->descriptor.num_columns; i++) {
    packed.old_state[i] = call->old_state[i];
    packed.state[i] = call->state[i];
  }
  for (size_t i = 0; i < batch->num_options; i++) packed.params[i] = call->params[i];
  for (size_t i = SHOAL_FIRST_ADDED; out->added_ && i < batch->table.num_step_columns; i++) {
    packed.added[i - SHOAL_FIRST_ADDED] = out->added_[i - SHOAL_FIRST_ADDED];
  }
  for (size_t i = 0; i < batch->table.num_outputs; i++) {
    packed.outputs[i] = out->outputs[i];
    packed.final_outputs[i] = out->final_outputs ? out->final_outputs[i] : NULL;
  }
  for (size_t i = 0; call->reset_options && i < batch->num_reset_options; i++) {
    packed.reset_options[i].number = call->reset_options[i].number;
    packed.reset_options[i].second = call->reset_options[i].second;
    packed.reset_options[i].is_pair = call->reset_options[i].is_pair;
  }
  return packed;
}
