#include "physics/planar/impact.h"

#include "physics/planar/distance.h"

// At an impact, the shapes are TARGET apart. Their skins then overlap, so they have a manifold.
#define TARGET greater_of(PLANAR_SLOP, 2 * PLANAR_SKIN - 3 * PLANAR_SLOP)
#define TOLERANCE (0.25F * PLANAR_SLOP)

enum { MAX_AXES = 20, MAX_VERTICES_TRIED = 16, MAX_ROOT_STEPS = 50 };

// The two shapes in their order, of which one moves.
typedef struct pair {
  const planar_shape* shapes[2];
  int moving;
  planar_sweep sweep;
} pair;

// The poses of both shapes at one time.
typedef struct instant {
  float time;
  planar_pose poses[2];
} instant;

static instant instant_at(const pair* both, float time) {
  planar_place place = place_between(both->sweep.from, both->sweep.to, time);
  instant now = {time, {planar_identity, planar_identity}};
  now.poses[both->moving] =
      pose_about(place.center, rotation_by(place.angle), both->sweep.local_center);
  return now;
}

static planar_vec vertex_at(const pair* both, const instant* now, int shape, int vertex) {
  return to_world(now->poses[shape], both->shapes[shape]->vertices[vertex]);
}

//--------------------------------------- a separating axis ----------------------------------------

// An axis that points from the shape `owner` to the other. It is the normal of a face of the owner,
// and turns with it, or else it joins two vertices and is fixed in the world.
typedef struct axis {
  bool is_of_face;
  int owner;
  planar_vec direction;
  planar_vec anchor;  // the middle of the face
} axis;

// The vertices whose distance along an axis is measured. A face has no need of its own.
typedef struct probes {
  int own, other;
} probes;

static planar_vec direction_at(const axis* along, const instant* now) {
  if (!along->is_of_face) return along->direction;
  return rotated(now->poses[along->owner].rotation, along->direction);
}

static float measure(const pair* both, const axis* along, probes ends, const instant* now) {
  planar_vec from = along->is_of_face ? to_world(now->poses[along->owner], along->anchor)
                                      : vertex_at(both, now, along->owner, ends.own);
  planar_vec to = vertex_at(both, now, !along->owner, ends.other);
  return dot(minus(to, from), direction_at(along, now));
}

// Returns the vertices that are nearest each other along an axis.
static probes deepest(const pair* both, const axis* along, const instant* now) {
  int own = along->owner;
  planar_vec direction = direction_at(along, now);
  return (probes){along->is_of_face ? 0 : support(both->shapes[own], now->poses[own], direction),
                  support(both->shapes[!own], now->poses[!own], negated(direction))};
}

// Returns the axis between the nearest features, which a simplex of one or two corners names.
static axis axis_of(const pair* both, const planar_simplex* simplex, const instant* now) {
  const planar_corner* corners = simplex->corners;
  if (simplex->count == 1) return (axis){false, 0, unit(corners[0].gap)};

  int owner = corners[0].vertex[0] == corners[1].vertex[0];
  planar_vec from = both->shapes[owner]->vertices[corners[0].vertex[owner]];
  planar_vec to = both->shapes[owner]->vertices[corners[1].vertex[owner]];
  axis normal = {true, owner, unit(right_of(minus(to, from))), midpoint(from, to)};
  if (measure(both, &normal, (probes){0, corners[0].vertex[!owner]}, now) < 0) {
    normal.direction = negated(normal.direction);
  }
  return normal;
}

//------------------------------------------- the search -------------------------------------------

typedef struct sample {
  float time, distance;
} sample;

// Moves `late` back to when two vertices are TARGET apart, by bisection and secants in turn. If
// that does not converge, it stays.
static void find_root(const pair* both, const axis* along, probes ends, sample apart, sample close,
                      instant* late) {
  for (int i = 0; i < MAX_ROOT_STEPS; i++) {
    float time = i % 2 == 0 ? 0.5F * (apart.time + close.time)
                            : apart.time + (TARGET - apart.distance) * (close.time - apart.time) /
                                               (close.distance - apart.distance);
    instant now = instant_at(both, time);
    float distance = measure(both, along, ends, &now);
    if (fabsf(distance - TARGET) < TOLERANCE) {
      *late = now;
      return;
    }
    *(distance > TARGET ? &apart : &close) = (sample){time, distance};
  }
}

typedef enum outcome { MISSES, HITS, UNDECIDED } outcome;

// Moves `now` on to when the shapes come within TARGET along an axis, if they do by `late`.
static outcome advance_along(const pair* both, const axis* along, instant* now, instant late) {
  for (int i = 0; i < MAX_VERTICES_TRIED; i++) {
    probes ends = deepest(both, along, &late);
    sample close = {late.time, measure(both, along, ends, &late)};
    if (close.distance > TARGET + TOLERANCE) return MISSES;
    if (close.distance > TARGET - TOLERANCE) {
      *now = late;
      break;
    }

    // those vertices end up too close, so go back to when they arrive, and look for deeper ones
    sample apart = {now->time, measure(both, along, ends, now)};
    if (apart.distance < TARGET - TOLERANCE) return MISSES;
    if (apart.distance <= TARGET + TOLERANCE) return HITS;
    find_root(both, along, ends, apart, close, &late);
  }
  return UNDECIDED;
}

bool shoal_planar_find_impact(planar_sweep sweep, const planar_shape* piece, bool is_body_first,
                              float* fraction) {
  // large angles would leave the root finder too few bits
  float whole_turns = 2 * PLANAR_PI * floorf(sweep.from.angle / (2 * PLANAR_PI));
  sweep.from.angle -= whole_turns;
  sweep.to.angle -= whole_turns;
  pair both = {{piece, piece}, !is_body_first, sweep};
  both.shapes[both.moving] = sweep.polygon;

  planar_simplex simplex = {0};
  instant now = instant_at(&both, 0);
  instant end = instant_at(&both, 1);
  outcome found = UNDECIDED;
  for (int i = 0; i < MAX_AXES && found == UNDECIDED; i++) {
    float distance = shoal_planar_distance(both.shapes, now.poses, &simplex);
    if (!(distance > 0)) return false;
    if (distance < TARGET + TOLERANCE) {
      found = HITS;
    } else {
      axis along = axis_of(&both, &simplex, &now);
      found = advance_along(&both, &along, &now, end);
    }
  }
  *fraction = now.time;
  return found == HITS;
}
