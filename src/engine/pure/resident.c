// Writes out the constant part of a batch, for resident.cu.

#include "engine/pure/resident.h"

#include <inttypes.h>
#include <stdlib.h>

__attribute__((format(printf, 2, 3))) static void say(FILE* source, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vfprintf(source, format, arguments);
  va_end(arguments);
}

#define SAY_NUMBER(member) say(source, "  batch." #member " = %zu;\n", (size_t)batch->member)

// The engine asks only whether the env has each hook, and then calls it by name.
static void say_env(FILE* source, const shoal_env* env) {
  if (env->source_) say(source, "#include \"%s\"\n", env->source_);
  say(source, "#define SHOAL_HAS_OBSERVE %d\n", env->observe != NULL);
  say(source, "#define SHOAL_HAS_SEED %d\n", env->seed != NULL);
  say(source, "#define SHOAL_HAS_RESUME %d\n", env->resume != NULL);
  say(source, "#define SHOAL_HAS_PLAYS_ON %d\n", env->plays_on != NULL);
  say(source, "#define SHOAL_LIMIT_HIDES_TERMINATION %d\n", env->limit_hides_termination);
}

static void say_field(FILE* source, const char* name, const shoal_array_spec* field) {
  say(source, "  batch.descriptor.%s = {NULL, (shoal_dtype)%d, {", name, (int)field->dtype);
  for (int axis = 0; axis < shoal_array_rank(field); axis++)
    say(source, "%d, ", field->shape[axis]);
  say(source, "}, %d};\n", field->choices);
  say(source, "  batch.descriptor.%s.member_offset = %zu;\n", name, field->member_offset);
}

static void say_each_choices(FILE* source, const shoal_batch* batch) {
  const int32_t* each = batch->descriptor.action.each_choices;
  say(source, "static constexpr int32_t shoal_each_choices[] = {");
  for (size_t i = 0; each && i < batch->action_elements; i++) say(source, "%d, ", each[i]);
  say(source, "0};\n");
}

// Numbers go as their bits, which suits every value and every locale.
static void say_options(FILE* source, const char* name, const shoal_option* options) {
  for (size_t i = 0; i < SHOAL_MAX_FIELDS && options[i].name; i++) {
    uint64_t bits[2];
    memcpy(bits, (double[]){options[i].number, options[i].second}, sizeof bits);
    say(source,
        "  batch.%s[%zu] = {NULL, __builtin_bit_cast(double, %" PRIu64
        "ULL), __builtin_bit_cast(double, %" PRIu64 "ULL), %d};\n",
        name, i, bits[0], bits[1], options[i].is_pair);
  }
}

static void say_batch(FILE* source, const shoal_batch* batch) {
  say(source, "template <class Batch>\nconstexpr void shoal_fill(Batch& batch) {\n");
  say(source, "  batch.spec.autoreset = (shoal_autoreset)%d;\n", (int)batch->spec.autoreset);
  SAY_NUMBER(spec.max_episode_steps);
  SAY_NUMBER(descriptor.num_env_columns);
  SAY_NUMBER(descriptor.num_outputs);
  SAY_NUMBER(num_options);
  SAY_NUMBER(has_params);
  SAY_NUMBER(descriptor.num_columns);
  SAY_NUMBER(action_bytes);
  SAY_NUMBER(all_output_bytes);
  say(source, "  batch.staging_rows = %d;\n", batch->staging_rows > 0);
  say_options(source, "options", batch->options);
  say_options(source, "default_reset_options", batch->default_reset_options);
  say_field(source, "action", &batch->descriptor.action);
  if (batch->descriptor.action.each_choices) {
    say(source, "  batch.descriptor.action.each_choices = shoal_each_choices;\n");
  }
  for (size_t i = 0; i < batch->descriptor.num_columns; i++) {
    say(source, "  batch.column_bytes[%zu] = %zu;\n", i, batch->column_bytes[i]);
  }
  for (size_t i = 0; i < batch->descriptor.num_outputs; i++) {
    char name[32];
    (void)snprintf(name, sizeof name, "outputs[%zu]", i);
    say_field(source, name, &batch->descriptor.outputs[i]);
    say(source, "  batch.output_bytes[%zu] = %zu;\n", i, batch->output_bytes[i]);
  }
  say(source, "}\n\n");
}

char* shoal_resident_source(const shoal_batch* batch) {
  char* text = NULL;
  size_t size = 0;
  FILE* source = open_memstream(&text, &size);
  if (!source) return NULL;
  say_env(source, batch->env);
  say_each_choices(source, batch);
  say_batch(source, batch);
  say(source, "#include \"engine/pure/resident.cu\"\n");
  bool failed = ferror(source);
  if (fclose(source) == 0 && !failed) return text;
  free(text);
  return NULL;
}
