// The matching is the Hungarian method by shortest augmenting paths. Every place has a price, and
// every matched agent has a place for which its distance plus the price is least.

#include "envs/mpe2/places.h"

#include "envs/mpe2/sight.h"

typedef struct matching {
  const mpe2_vector *agents, *places;
  int count;
  int owners[MPE2_MAX_GROUP];  // by place: an agent, or MPE2_NOBODY
  double prices[MPE2_MAX_GROUP];
} matching;

static double distance_to(const matching* self, int agent, int place) {
  return mpe2_length(mpe2_minus(self->agents[agent], self->places[place]));
}

static double cost_of(const matching* self, int agent, int place) {
  return distance_to(self, agent, place) + self->prices[place];
}

// Gives one more agent a place, and moves others along where that costs least. Each round of the
// search closes a place, and so it ends even if the distances are NaN.
static void match_agent(matching* self, int newcomer) {
  double totals[MPE2_MAX_GROUP];  // the cost of the cheapest known chain of moves to each place
  int sources[MPE2_MAX_GROUP];    // the place that its last mover leaves, or nobody's
  int order[MPE2_MAX_GROUP];      // the closed places, and then the open ones
  int count = self->count;
  for (int place = 0; place < count; place++) {
    totals[place] = cost_of(self, newcomer, place);
    sources[place] = MPE2_NOBODY;
    order[place] = place;
  }

  // Dijkstra's search, until it closes a free place
  int last = MPE2_NOBODY;
  int closed = 0;
  while (closed < count) {
    int best = closed;
    for (int i = closed + 1; i < count; i++)
      best = totals[order[i]] < totals[order[best]] ? i : best;
    last = order[best];
    order[best] = order[closed];
    order[closed++] = last;
    int owner = self->owners[last];
    if (owner == MPE2_NOBODY) break;

    double vacated = totals[last] - cost_of(self, owner, last);
    for (int i = closed; i < count; i++) {
      double total = vacated + cost_of(self, owner, order[i]);
      if (!(total < totals[order[i]])) continue;
      totals[order[i]] = total;
      sources[order[i]] = last;
    }
  }

  // raise the prices of the contested places, and make the moves
  for (int i = 0; i < closed; i++) self->prices[order[i]] += totals[last] - totals[order[i]];
  for (int place = last; place != MPE2_NOBODY; place = sources[place]) {
    self->owners[place] = sources[place] == MPE2_NOBODY ? newcomer : self->owners[sources[place]];
  }
}

bool mpe2_reward_places(const mpe2_world* world, const mpe2_vector* places, double* rewards) {
  int count = world->model->agents.end;
  matching self;  // only `count` of each array is cleared
  self.agents = world->positions;
  self.places = places;
  self.count = count;
  for (int place = 0; place < count; place++) {
    self.owners[place] = MPE2_NOBODY;
    self.prices[place] = 0;
  }
  for (int agent = 0; agent < count; agent++) match_agent(&self, agent);

  double sum = 0;
  bool are_all_near = true;
  for (int place = 0; place < count; place++) {
    double distance = distance_to(&self, self.owners[place], place);
    sum += distance > 2 ? 2 : distance;
    are_all_near &= distance < 0.05;
  }
  for (int agent = 0; agent < count; agent++) rewards[agent] = -sum / count;
  return are_all_near;
}

float* mpe2_observe_places(const mpe2_world* world, int agent, float* out) {
  mpe2_slots slots;
  out = mpe2_put_motion(out, world, agent);
  return mpe2_put_landmarks(out, world, agent, &slots);
}
