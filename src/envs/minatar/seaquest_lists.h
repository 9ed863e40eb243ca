// Seaquest's five lists of moving objects. Each keeps its objects in the order of their arrival,
// which decides who is hit or picked up when several share a cell.
//
// The lists have the reference's capacity, but are nearly always short. So they are interleaved:
// slot i holds object i of every list, and a step touches only the first few cache lines.

#ifndef SHOAL_ENVS_MINATAR_SEAQUEST_LISTS_H_
#define SHOAL_ENVS_MINATAR_SEAQUEST_LISTS_H_

#include "envs/minatar/board.h"

// The kinds of object. The swimmers come first: they wait between moves, and leave a trail.
enum { FISH, SUBS, DIVERS, FRIENDLY_BULLETS, ENEMY_BULLETS, KINDS, SWIMMERS = FRIENDLY_BULLETS };
enum { CAPACITY = 100 };

typedef struct slot {
  int32_t move_timer[SWIMMERS];
  int32_t shot_timer;   // of the submarine
  uint8_t cell[KINDS];  // as cell_at gives it
  uint8_t is_rightward[KINDS];
} slot;

// Whatever lies past the end of a list is zero.
typedef struct lists {
  uint8_t counts[KINDS];
  slot slots[CAPACITY];
} lists;

// One object of any kind, outside its list.
typedef struct object {
  int32_t cell, is_rightward, move_timer, shot_timer;
} object;

// Packs a position into a byte. A step off either side of the board gives an x above LAST.
static inline int32_t cell_at(int32_t x, int32_t y) {
  return y * 16 + x;
}

static inline int32_t x_of(int32_t cell) {
  return cell & 15;
}

static inline int32_t y_of(int32_t cell) {
  return cell >> 4;
}

// Returns a list's length. State may be arbitrary bytes, so it is bounded here.
static inline int count_of(const lists* all, int kind) {
  return all->counts[kind] < CAPACITY ? all->counts[kind] : CAPACITY;
}

static inline object load(const lists* all, int kind, int index) {
  const slot* from = &all->slots[index];
  object loaded = {from->cell[kind], from->is_rightward[kind],
                   kind < SWIMMERS ? from->move_timer[kind] : 0,
                   kind == SUBS ? from->shot_timer : 0};
  return loaded;
}

static inline void store(lists* all, int kind, int index, object stored) {
  slot* to = &all->slots[index];
  to->cell[kind] = (uint8_t)stored.cell;
  to->is_rightward[kind] = (uint8_t)stored.is_rightward;
  if (kind < SWIMMERS) to->move_timer[kind] = stored.move_timer;
  if (kind == SUBS) to->shot_timer = stored.shot_timer;
}

// Adds an object to the end of its list, unless that is full.
static inline void append(lists* all, int kind, object added) {
  if (all->counts[kind] < CAPACITY) store(all, kind, all->counts[kind]++, added);
}

static inline void shorten(lists* all, int kind, int count) {
  object none = {0, 0, 0, 0};
  for (int i = count_of(all, kind) - 1; i >= count; i--) store(all, kind, i, none);
  all->counts[kind] = (uint8_t)count;
}

static inline void remove_at(lists* all, int kind, int index) {
  int left = count_of(all, kind) - 1;
  for (int i = index; i < left; i++) store(all, kind, i, load(all, kind, i + 1));
  shorten(all, kind, left);
}

// Returns the index of a list's first object in a cell, from `first` on, or -1 if there is none.
static inline int find(const lists* all, int kind, int32_t cell, int first) {
  for (int i = first; i < count_of(all, kind); i++) {
    if (all->slots[i].cell[kind] == cell) return i;
  }
  return -1;
}

// Moves each object whose timer has run out, which then waits `interval` steps, and drops those
// that leave the board. A bullet has no timer, and always moves.
static inline void advance(lists* all, int kind, int32_t interval) {
  int count = count_of(all, kind);
  int kept = 0;
  for (int i = 0; i < count; i++) {
    object each = load(all, kind, i);
    each.cell += each.move_timer ? 0 : heading(each.is_rightward);
    each.move_timer = !each.move_timer ? interval : each.move_timer > 0 ? each.move_timer - 1 : 0;
    store(all, kind, kept, each);
    kept += x_of(each.cell) <= LAST;
  }
  shorten(all, kind, kept);
}

#endif  // SHOAL_ENVS_MINATAR_SEAQUEST_LISTS_H_
