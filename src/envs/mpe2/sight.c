#include "envs/mpe2/sight.h"

typedef struct sighting {
  double distance;
  int slot, entity;
} sighting;

// Lists those within the radius, nearest first, and returns how many there are. Of two at the same
// distance, the earlier entity comes first.
static int sort_by_distance(const mpe2_world* world, int agent, double radius,
                            const mpe2_slots* slots, sighting* sorted) {
  int count = 0;
  for (int slot = 0; slot < slots->count; slot++) {
    int entity = slots->entities[slot];
    if (entity == MPE2_NOBODY) continue;
    double distance = mpe2_distance(world, agent, entity);
    if (!isnan(radius) && !(distance <= radius)) continue;

    int place = count++;
    for (; place && distance < sorted[place - 1].distance; place--)
      sorted[place] = sorted[place - 1];
    sorted[place] = (sighting){distance, slot, entity};
  }
  return count;
}

void mpe2_narrow(const mpe2_world* world, int agent, const mpe2_sight* sight, mpe2_slots* slots) {
  sighting sorted[MPE2_MAX_SLOTS];
  int seen = sort_by_distance(world, agent, sight->radius, slots, sorted);
  if (sight->neighbours && seen > sight->neighbours) seen = sight->neighbours;

  if (sight->neighbours && sight->is_compact) slots->count = sight->neighbours;
  for (int slot = 0; slot < slots->count; slot++) slots->entities[slot] = MPE2_NOBODY;
  for (int i = 0; i < seen; i++) {
    slots->entities[sight->is_compact ? i : sorted[i].slot] = sorted[i].entity;
  }
}
