// What an environment is: a description of its arrays, and reset, step and observe over them.
//
// An env's functions allocate nothing, keep nothing outside the state columns, and run on any
// thread, several at once on different rows. Time limits, autoreset, masks, seeding and action
// checks are the engine's work. plain.h is the shorter way to write one.
//
// A built env keeps loading in later releases. So no member here or in types.h ever moves: new
// ones take reserved room, where zero means "as before", or end a struct that the engine fills.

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
  bool is_param;             // each env may have its own value, which `reset` and `step` read
  uint64_t at_most_;  // of a built-in param: 1 + the index of one that it may not exceed, or 0

  // The state means something else under another value, or holds outputs that depend on it. A
  // snapshot that was saved under another is then refused. A param cannot have this.
  bool must_match;

  bool is_added_;  // of a built-in env, since its release; it follows any params that it had then
  uint8_t reserved_[6];
} shoal_option_spec;

enum { SHOAL_MAX_ARRAY_PARAMS_ = 16 };

// The values of one of a layout's `array_params_`. Those of row i start at values + i * stride. If
// the first is NaN, the caller gave that row none.
typedef struct shoal_array_param_ {
  const double* values;  // NULL if the caller gave none
  size_t stride;         // 0 if all envs have the same
} shoal_array_param_;

// Everything an env's functions work on. Row i of each column belongs to env i.
typedef struct shoal_data {
  const shoal_option* options;    // every option, in the order declared
  const void* model;              // what `open` made
  void* state[SHOAL_MAX_FIELDS];  // the layout's state columns
  shoal_random* random;           // a stream per env, seeded as Gymnasium seeds np_random
  void* scratch;                  // what `open_scratch` made, for this thread alone

  // By option: a column for each param that differs between envs, and otherwise NULL. If the param
  // `takes_none`, a row may be NaN.
  const double* params[SHOAL_MAX_FIELDS];
  bool has_params;  // false if every param has its preset value

  void (*fail_)(const struct shoal_data* data, size_t row, const char* cause);
  const shoal_array_param_* array_params_;  // in the layout's order; NULL if the caller gave none
  const int32_t* limits_;                   // each env's own time limit, or NULL
  int32_t limit_;                           // that of every env otherwise
} shoal_data;

// Returns the time limit of a row that is being reset or stepped, or INT32_MAX if it has none.
static inline int32_t shoal_time_limit_(const shoal_data* data, size_t row) {
  int32_t limit = data->limits_ ? data->limits_[row] : data->limit_;
  return limit < 0 ? INT32_MAX : limit;
}

// Tells the user that a row's reset or step went wrong. The env must be one that `can_fail`, and
// must truncate the episode.
static inline void shoal_env_fail(const shoal_data* data, size_t row, const char* cause) {
  data->fail_(data, row, cause);
}

// The arrays of one step. Row 0 belongs to the first env stepped.
typedef struct shoal_transition {
  const void* action;   // already checked and cast
  double* reward;       // to be written; with players, a row has one for each
  uint8_t* terminated;  // to be written, as 0 or 1
  uint8_t* truncated;   // 0 on entry; for an env with a limit of its own
  size_t action_bytes;  // of one env
  bool was_float32_;    // with `takes_doubles_`: the caller gave these actions as float32
  size_t num_players;   // the layout's
} shoal_transition;

// The most rows that `step_group_` and `reset_group_` get.
enum { SHOAL_MAX_GROUP_SIZE_ = 16 };

// One row's part of a step, for `step_group_`.
typedef struct shoal_row_step_ {
  size_t row;
  const void* action;
  bool was_float32;
  double* reward;  // this and both flags are to be written
  uint8_t* terminated;
  uint8_t* truncated;
} shoal_row_step_;

// One step's part in a whole game, for `score_`.
typedef struct shoal_score_ {
  double points;     // the reward before any clipping
  bool will_resume;  // the env's `resume` would accept now
} shoal_score_;

typedef struct shoal_env {
  shoal_layout layout;
  shoal_option_spec options[SHOAL_MAX_FIELDS];        // ends at the first without a name
  shoal_option_spec reset_options[SHOAL_MAX_FIELDS];  // likewise

  // Starts an episode in one row. `options` holds every reset option, in the order declared.
  void (*reset)(const shoal_data* data, size_t row, const shoal_option* options);

  // Advances `count` consecutive rows by one step.
  void (*step)(const shoal_data* data, size_t first, size_t count, const shoal_transition* io);

  // Writes every output of `count` consecutive rows, from their state alone, starting at row 0.
  // Without it, each output is a SHOAL_MEMBER of the struct in the first state column.
  void (*observe)(const shoal_data* data, size_t first, size_t count, void* const* outputs);

  // All that follows is optional.

  // The id of an env that is not built in, its default time limit, and the return that counts as
  // solving it. Zero means that there is none.
  const char* name;
  int32_t max_episode_steps;
  double reward_threshold;

  // A GPU can run the file too. It is then compiled as CUDA C++, with __CUDACC__ defined. Its
  // functions must have the names of the members that they fill, and use neither model nor scratch.
  bool is_portable;

  // Roughly what one step of one env costs, to decide when threads pay. Zero means "a lot".
  double step_nanos;

  // Promises that a reset gives the same state whether or not a step came just before it. The
  // engine then steps finished rows with their neighbours, which keeps vector lanes full. It
  // relies on this only while every param has its preset value.
  bool reset_erases_step;

  // The env may call shoal_env_fail.
  bool can_fail;

  // A step that reaches the time limit counts as truncated only, even if the env terminated too.
  bool limit_hides_termination;

  // Called in place of the automatic reset of a row that ended within the time limit. Return true
  // to say that it has begun another episode of the same game, as after a lost life in Atari. The
  // time limit then goes on counting.
  bool (*resume)(const shoal_data* data, size_t row);

  // Called for each row that terminated. Return true to report `terminated` without resetting, as
  // for a lost life in Atari.
  bool (*plays_on)(const shoal_data* data, size_t row);

  // Draws the layout's frame for one row, from its state alone. With the option `from_pixels`, that
  // frame is the observation.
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

  const char* source_;                    // of a built-in env, for a GPU's kernel to include
  shoal_dtype action_dtype_;              // that a plain step takes
  uint32_t code_hash_;                    // of a loaded env
  const struct shoal_history_* history_;  // of a built-in env whose state has changed

  // A built-in env whose reference computes in the dtype of the action that it is given. Whatever
  // its action space says, `step` gets float64, and the transition says what the caller gave.
  bool takes_doubles_;

  // For a built-in env that takes as long over one row as over its layout's `group_size_`. In place
  // of `step` and `reset`, these get from one to that many rows, which need not be consecutive.
  // An env that only resets faster in groups gives `reset_group_` alone, and no group size.
  void (*step_group_)(const shoal_data* data, const shoal_row_step_* steps, size_t count);
  void (*reset_group_)(const shoal_data* data, const size_t* rows, size_t count,
                       const shoal_option* options);

  // Writes one row's value of the layout's field number `field`, from its state alone. Without it,
  // each of `fields` is a SHOAL_MEMBER of the struct in the first state column.
  void (*get)(const shoal_data* data, size_t row, size_t field, void* value);

  // Changes one row, and all that follows from the change, such as a stored observation. `values`
  // has each field's new value in its own dtype, or NULL. Without it, the members are overwritten.
  void (*set)(const shoal_data* data, size_t row, const void* const* values);

  // Refuses values that are each in their space, but that the row cannot take. It changes nothing,
  // and sees any params that are set along with them.
  shoal_status (*check_set)(const shoal_data* data, size_t row, const void* const* values,
                            shoal_error* error);

  // For a built-in env: writes the values that a row has of an array param that it was not given.
  void (*get_array_param_)(const shoal_data* data, size_t row, size_t index, double* values);

  // For a built-in env: returns the reference's `np_random`, if that is not the row's `random`.
  shoal_random* (*np_random_)(const shoal_data* data, size_t row);

  // For a built-in env that may clip its rewards or end an episode within a game: tells of the step
  // that a row has just taken, so that episode statistics can be those of whole games.
  shoal_score_ (*score_)(const shoal_data* data, size_t row);

  // For a built-in env: draws the depth of each of the frame's pixels.
  void (*render_depth_)(const shoal_data* data, size_t row, float* depth);

  const struct shoal_host_* host_;  // of an env whose objects live in an interpreter

  // The env makes a key of its seed, by threefry.h's shoal_key_seeded. A pure env's `reset(key)`
  // then gives it the seed whose key that is.
  bool takes_jax_keys;

  // For a built-in env: a step that terminates is not truncated, even at the time limit.
  bool termination_hides_limit_;

  // Returns a player's name, which must last as long as the model. Without it they are "player_0",
  // "player_1" and so on.
  const char* (*name_player)(const void* model, size_t player);

  uint64_t reserved_[18];
} shoal_env;

// The version of this header's binary interface. It rises when the header gains a public member
// that an older engine would ignore.
#define SHOAL_ENV_ABI 2

// Defines the file's env, for shoal.load_env. The arguments are the members of its shoal_env.
#if defined(__CUDACC__)
#define SHOAL_ENV(...) _Static_assert(true, "")
#elif defined(SHOAL_BUILT_IN_)
#define SHOAL_ENV(...) \
  const shoal_env SHOAL_BUILT_IN_ = {.source_ = SHOAL_BUILT_IN_SOURCE_, __VA_ARGS__}
#else
#define SHOAL_ENV(...)                                                                  \
  __attribute__((visibility("default"))) const uint32_t shoal_env_abi_ = SHOAL_ENV_ABI; \
  __attribute__((visibility("default"))) const shoal_env shoal_env_ = {__VA_ARGS__}
#endif

#endif  // SHOAL_ENV_H_
