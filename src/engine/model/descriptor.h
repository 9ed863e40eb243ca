// The descriptor: the engine's own account of an open env's arrays.
//
// An env declares its arrays in a shoal_layout. That struct is public, so the sizes of its lists
// can never change. When the env opens, the engine copies the layout into a descriptor, adds its
// own state columns, validates the result (declaration.h), and from then on reads only that. No
// compiled program knows this struct, so its limits can be raised.

#ifndef SHOAL_ENGINE_MODEL_DESCRIPTOR_H_
#define SHOAL_ENGINE_MODEL_DESCRIPTOR_H_

#include "engine/model/array_spec.h"
#include "shoal/env.h"

// The engine's own state columns, which follow the env's. A new one must be `optional` in
// snapshots, as stored ones lack it. It also makes every exported program stale, unless it is there
// only when a caller asks for it.
enum { SHOAL_RANDOM, SHOAL_ELAPSED, SHOAL_PHASE, SHOAL_OWN_COLUMNS };

// Those of wrappers come last.
enum { SHOAL_MAX_WRAPPER_COLUMNS = 29 };
enum { SHOAL_MAX_COLUMNS = SHOAL_MAX_FIELDS + SHOAL_OWN_COLUMNS + SHOAL_MAX_WRAPPER_COLUMNS };

enum { SHOAL_MAX_RESIDENT_COLUMNS = 35 };  // in the parameter of a GPU's kernel

#ifdef __CUDACC__
enum { SHOAL_MAX_OUTPUTS = SHOAL_MAX_FIELDS };  // a kernel's parameter has room for no more
#else
enum { SHOAL_MAX_OUTPUTS = 128 };
#endif

// An option's value, in the form that snapshots record it.
typedef struct shoal_saved_option {
  const char* name;  // NULL if they do not
  const char* word;  // "" unless the option takes words

  // The number twice, or the pair. For a text they are the halves of a 64-bit hash, and for a word
  // 0. For a param that has been set they are NaN, as each env may have its own.
  double number, second;
} shoal_saved_option;

typedef struct shoal_descriptor {
  size_t num_env_columns;
  size_t num_columns;  // with the engine's own, and the wrappers'
  size_t num_outputs;  // the env's own; callers get those of the timestep table
  size_t num_array_params;
  size_t num_fields;        // of named state
  size_t num_actions;       // the fields of a Tuple or a Dict of actions, or else 0
  uint32_t version;         // of the state's meaning
  uint64_t model_hash;      // of the ROM or the model
  size_t group_size;        // the rows that the env steps at once, or 0 if it takes spans
  size_t reset_group_size;  // the rows that it resets at once, or 0 if it takes one
  double step_nanos;        // of one row, or 0 if the env declares none
  size_t num_players;       // 0 if the reward has no axis of them
  bool takes_turns;         // an action is that of the current player alone

  uint32_t carried_columns;  // a bit for each of the env's columns that `is_carried`

  shoal_array_spec action;  // for a Tuple or a Dict, the row of float64 that packs `actions`
  shoal_array_spec frame;   // it has no name if the env draws none
  shoal_array_spec outputs[SHOAL_MAX_OUTPUTS];
  shoal_array_spec columns[SHOAL_MAX_COLUMNS];
  shoal_array_spec actions[SHOAL_MAX_FIELDS];
  shoal_array_spec array_params[SHOAL_MAX_ARRAY_PARAMS_];
  shoal_array_spec fields[SHOAL_MAX_FIELDS];

  int32_t* packed_choices;  // the memory of a packed action's each_choices
  shoal_saved_option saved_options[SHOAL_MAX_FIELDS];  // by option
} shoal_descriptor;

SHOAL_DEVICE_INLINE size_t shoal_first_wrapper_column(const shoal_descriptor* descriptor) {
  return descriptor->num_env_columns + SHOAL_OWN_COLUMNS;
}

// Fills a zeroed descriptor from the layout of an env that has just opened, and validates it. The
// layout gains what the engine has derived, for callers of shoal_pool_describe.
shoal_status shoal_descriptor_open(shoal_descriptor* descriptor, const shoal_env* env,
                                   shoal_layout* layout, shoal_error* error);

// Fills `saved_options` from the resolved options, while their texts are still valid.
void shoal_descriptor_save_options(shoal_descriptor* descriptor, const shoal_env* env,
                                   const shoal_option* options, bool is_built_in);

// Frees what opening allocated, however far that got.
void shoal_descriptor_close(shoal_descriptor* descriptor);

// Returns whether a layout's public members describe all of its arrays.
bool shoal_layout_is_public(const shoal_layout* layout);

#endif  // SHOAL_ENGINE_MODEL_DESCRIPTOR_H_
