// What an environment is: a description of its arrays, and reset, step and observe over them.
//
// An env's functions allocate nothing, keep nothing outside the state columns, and run on any
// thread, several at once on different rows. Time limits, autoreset, masks, seeding and action
// checks are the engine's work.

#ifndef SHOAL_ENV_H_
#define SHOAL_ENV_H_

#include "shoal/random.h"
#include "shoal/types.h"

// Declares one option. A name that starts with an underscore is for Shoal's own adapters.
typedef struct shoal_option_spec {
  const char* name;
  double preset;  // the value when none is given
  double low;     // the accepted range, ends included; two zeros accept any finite number
  double high;
  bool whole;  // fractions are refused
  bool takes_none;
  bool takes_pair;
  bool is_range;             // it takes only a pair, the lower first, and either may be infinite
  double second_preset;      // of a range
  bool is_text;              // it takes text instead, and has NULL when none is given
  const char* const* words;  // or only these, up to a NULL; the env finds the index as the number
  bool is_param;             // each env may have its own value, which only `step` may read
} shoal_option_spec;

// Everything an env's functions work on. Row i of each column belongs to env i.
typedef struct shoal_data {
  const shoal_option* options;    // every option, in the order declared
  const void* model;              // what `open` made
  void* state[SHOAL_MAX_FIELDS];  // the layout's state columns
  shoal_random* random;           // a stream per env, seeded as Gymnasium seeds np_random
  void* scratch;                  // what `open_scratch` made, for this thread alone

  // By option: a column for each param that differs between envs, and otherwise NULL.
  const double* params[SHOAL_MAX_FIELDS];
  bool has_params;  // false if every param has its preset value

  void (*fail_)(const struct shoal_data* data, size_t row, const char* cause);
} shoal_data;

// Tells the user that a row's reset or step went wrong. The env must be one that `can_fail`, and
// must truncate the episode.
static inline void shoal_env_fail(const shoal_data* data, size_t row, const char* cause) {
  data->fail_(data, row, cause);
}

// The arrays of one step. Row 0 belongs to the first env stepped.
typedef struct shoal_transition {
  const void* action;   // already checked and cast
  double* reward;       // to be written
  uint8_t* terminated;  // to be written, as 0 or 1
  uint8_t* truncated;   // 0 on entry; for an env with a limit of its own
} shoal_transition;

typedef struct shoal_env {
  shoal_layout layout;
  shoal_option_spec options[SHOAL_MAX_FIELDS];        // ends at the first without a name
  shoal_option_spec reset_options[SHOAL_MAX_FIELDS];  // likewise

  // Starts an episode in one row. `options` holds every reset option, in the order declared.
  void (*reset)(const shoal_data* data, size_t row, const shoal_option* options);

  // Advances `count` consecutive rows by one step.
  void (*step)(const shoal_data* data, size_t first, size_t count, const shoal_transition* io);

  // Writes every output of `count` consecutive rows, from their state alone, starting at row 0.
  void (*observe)(const shoal_data* data, size_t first, size_t count, void* const* outputs);

  // All that follows is optional.

  // What snapshots and compiled programs call an env that has no id.
  const char* name;

  // The env's file, if a GPU can run it too. That is compiled as CUDA, with __CUDACC__ defined, and
  // must then leave out this struct. Its functions must have the names of the fields that they
  // fill, and use neither the model nor scratch.
  const char* portable_source;

  // Roughly what one step of one env costs, to decide when threads pay. Zero means "a lot".
  double step_nanos;

  // Promises that a reset gives the same state whether or not a step came just before it. The
  // engine then steps finished rows with their neighbours, which keeps vector lanes full. It
  // relies on this only while every param has its preset value.
  bool reset_erases_step;

  // It may call shoal_env_fail.
  bool can_fail;

  // A step that reaches the time limit counts as truncated only, even if the env terminated too.
  bool limit_hides_termination;

  // Offered each row that ended within the time limit, in place of its automatic reset. Returns
  // true if it has begun another episode of the same game, on which the limit then goes on
  // counting.
  bool (*resume)(const shoal_data* data, size_t row);

  // Asked of each row that terminated. Returns true if that was only a signal, and no reset is due.
  bool (*plays_on)(const shoal_data* data, size_t row);

  // Draws the layout's frame for one row, from its state alone.
  void (*render)(const shoal_data* data, size_t row, uint8_t* rgb);

  // Refuses reset options that are each in range but do not go together.
  shoal_status (*check_reset)(const shoal_option* options, shoal_error* error);

  // Seeds a generator that the env keeps in a state column of its own.
  void (*seed)(const shoal_data* data, size_t row, shoal_seed seed);

  // Builds the constant model, and amends the layout where it depends on the options.
  shoal_status (*open)(const shoal_option* options, shoal_layout* layout, void** model,
                       shoal_error* error);
  void (*close)(void* model);

  // Builds one thread's work space, or returns NULL for lack of memory. It never decides a result.
  void* (*open_scratch)(const void* model);
  void (*close_scratch)(void* scratch);
} shoal_env;

#endif  // SHOAL_ENV_H_
