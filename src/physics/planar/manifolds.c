#include "physics/planar/manifolds.h"

#define REACH (2 * PLANAR_SKIN)  // the distance at which two shapes touch

// A face of a shape, and how far the other shape is in front of it.
typedef struct separation {
  int face;
  float distance;
} separation;

// Returns whether the second shape's face is so much the better reference that it is taken. The
// margin keeps the choice from changing at every step.
static bool is_clearly_better(separation second, separation first) {
  return second.distance > 0.98F * first.distance + 0.001F;
}

//-------------------------------------------- clipping --------------------------------------------

enum { FACE = 0x80 };  // a feature is the index of a vertex, or of a face with this bit

// An end of the incident face, with the feature of each shape that makes it.
typedef struct end {
  planar_vec point;
  int of_reference, of_incident;
} end;

typedef struct segment {
  end ends[2];
} segment;

// A side of the reference face: a line through one of its vertices.
typedef struct side {
  planar_vec normal;
  float offset;
  int vertex;
} side;

// Cuts off what lies beyond a side, and returns false if less than a segment is left.
static bool clip(segment* incident, side by) {
  end a = incident->ends[0];
  end b = incident->ends[1];
  float beyond_a = dot(by.normal, a.point) - by.offset;
  float beyond_b = dot(by.normal, b.point) - by.offset;
  if (beyond_a <= 0 && beyond_b <= 0) return true;
  if (!(beyond_a * beyond_b < 0)) return false;

  planar_vec cut = plus(a.point, scaled(beyond_a / (beyond_a - beyond_b), minus(b.point, a.point)));
  *incident = (segment){{beyond_a < 0 ? a : b, {cut, by.vertex, a.of_incident | FACE}}};
  return true;
}

// Returns a placed polygon's face as the segment to clip against a reference face.
static segment incident_face(const planar_shape* polygon, planar_pose pose, int face,
                             int reference) {
  int next = next_vertex(polygon, face);
  return (segment){{{to_world(pose, polygon->vertices[face]), reference | FACE, face},
                    {to_world(pose, polygon->vertices[next]), reference | FACE, next}}};
}

// Adds an end to the manifold. `pose` is that of the incident shape.
static void add_point(planar_manifold* manifold, end at, planar_pose pose) {
  int of_body = manifold->is_on_body ? at.of_reference : at.of_incident;
  int of_piece = manifold->is_on_body ? at.of_incident : at.of_reference;
  manifold->points[manifold->count] = to_local(pose, at.point);
  manifold->features[manifold->count++] = (uint32_t)(of_body << 8 | of_piece);
}

//--------------------------------------- an edge, a polygon ---------------------------------------

// Clips to a face of a shape in the world's frame, and adds the ends that touch it.
static void add_points_on_face(planar_manifold* manifold, const planar_shape* shape, int face,
                               segment incident, planar_pose incident_pose) {
  int next = next_vertex(shape, face);
  planar_vec back = right_of(shape->normals[face]);
  planar_vec forth = negated(back);
  if (!clip(&incident, (side){back, dot(back, shape->vertices[face]), face})) return;
  if (!clip(&incident, (side){forth, dot(forth, shape->vertices[next]), next})) return;
  for (int i = 0; i < 2; i++) {
    float distance =
        dot(shape->normals[face], minus(incident.ends[i].point, shape->vertices[face]));
    if (distance <= REACH) add_point(manifold, incident.ends[i], incident_pose);
  }
}

static planar_manifold collide_with_edge(const planar_shape* polygon, planar_pose pose,
                                         const planar_shape* edge) {
  planar_manifold manifold = {0};
  planar_vec from = edge->vertices[0];
  planar_vec to = edge->vertices[1];

  // the edge pushes towards the side that has the polygon's centroid
  bool is_in_front = dot(edge->normals[0], minus(to_world(pose, polygon->centroid), from)) >= 0;
  separation by_edge = {is_in_front ? 0 : 1, FLT_MAX};
  planar_vec normal = edge->normals[by_edge.face];

  planar_shape placed = {polygon->count};
  for (int i = 0; i < polygon->count; i++) {
    placed.vertices[i] = to_world(pose, polygon->vertices[i]);
    by_edge.distance = lesser_of(dot(normal, minus(placed.vertices[i], from)), by_edge.distance);
  }
  if (by_edge.distance > REACH) return manifold;

  separation by_polygon = {0, -FLT_MAX};
  for (int i = 0; i < polygon->count; i++) {
    placed.normals[i] = rotated(pose.rotation, polygon->normals[i]);
    float distance = lesser_of(dot(placed.normals[i], minus(from, placed.vertices[i])),
                               dot(placed.normals[i], minus(to, placed.vertices[i])));
    if (distance > REACH) return manifold;
    if (distance > by_polygon.distance) by_polygon = (separation){i, distance};
  }

  if (is_clearly_better(by_polygon, by_edge)) {
    int face = by_polygon.face;
    manifold = (planar_manifold){0, true, polygon->normals[face], polygon->vertices[face]};
    segment whole = {{{from, 0, face | FACE}, {to, 0, face | FACE}}};
    add_points_on_face(&manifold, &placed, face, whole, planar_identity);
  } else {
    manifold = (planar_manifold){0, false, normal, edge->vertices[by_edge.face]};
    int face = furthest(placed.normals, placed.count, negated(normal));
    add_points_on_face(&manifold, edge, by_edge.face, incident_face(polygon, pose, face, 0), pose);
  }
  return manifold;
}

//------------------------------------------ two polygons ------------------------------------------

typedef struct placed_polygon {
  const planar_shape* shape;
  planar_pose pose;
} placed_polygon;

// Measures how far `other` is in front of a face, whose index wraps around.
static separation separate(placed_polygon own, int face, placed_polygon other) {
  face = (face + own.shape->count) % own.shape->count;
  planar_vec normal = rotated(own.pose.rotation, own.shape->normals[face]);
  planar_vec deepest = other.shape->vertices[support(other.shape, other.pose, negated(normal))];
  planar_vec gap =
      minus(to_world(other.pose, deepest), to_world(own.pose, own.shape->vertices[face]));
  return (separation){face, dot(gap, normal)};
}

// Starts at the face that looks at the other's centroid, and goes round while the distance grows.
// That may stop short of the best face, and so does Box2D 2.3.0.
static separation climb_faces(placed_polygon own, placed_polygon other) {
  planar_vec towards =
      minus(to_world(other.pose, other.shape->centroid), to_world(own.pose, own.shape->centroid));
  int start = furthest(own.shape->normals, own.shape->count, unrotated(own.pose.rotation, towards));
  separation best = separate(own, start, other);
  separation before = separate(own, start - 1, other);
  separation after = separate(own, start + 1, other);

  int way = before.distance > best.distance && before.distance > after.distance ? -1 : 1;
  separation next = way < 0 ? before : after;
  while (next.distance > best.distance) {
    best = next;
    next = separate(own, best.face + way, other);
  }
  return best;
}

// Returns the manifold on a reference face. Its sides are moved out by the skins.
static planar_manifold collide_on_face(placed_polygon own, int face, placed_polygon other,
                                       bool is_on_body) {
  int next = next_vertex(own.shape, face);
  planar_vec from = own.shape->vertices[face];
  planar_vec to = own.shape->vertices[next];
  planar_vec along = unit(minus(to, from));
  planar_manifold manifold = {0, is_on_body, right_of(along), midpoint(from, to)};

  planar_vec facing =
      unrotated(other.pose.rotation, rotated(own.pose.rotation, own.shape->normals[face]));
  int nearest = furthest(other.shape->normals, other.shape->count, negated(facing));
  segment incident = incident_face(other.shape, other.pose, nearest, face);

  from = to_world(own.pose, from);
  to = to_world(own.pose, to);
  along = rotated(own.pose.rotation, along);
  if (!clip(&incident, (side){negated(along), REACH - dot(along, from), face})) return manifold;
  if (!clip(&incident, (side){along, REACH + dot(along, to), next})) return manifold;
  for (int i = 0; i < 2; i++) {
    float distance = dot(right_of(along), incident.ends[i].point) - dot(right_of(along), from);
    if (distance <= REACH) add_point(&manifold, incident.ends[i], other.pose);
  }
  return manifold;
}

planar_manifold shoal_planar_collide(const planar_shape* polygon, planar_pose pose,
                                     const planar_shape* piece, bool is_body_first) {
  if (is_edge(piece)) return collide_with_edge(polygon, pose, piece);

  placed_polygon body = {polygon, pose};
  placed_polygon block = {piece, planar_identity};
  placed_polygon first = is_body_first ? body : block;
  placed_polygon second = is_body_first ? block : body;
  separation by_first = climb_faces(first, second);
  if (by_first.distance > REACH) return (planar_manifold){0};
  separation by_second = climb_faces(second, first);
  if (by_second.distance > REACH) return (planar_manifold){0};
  return is_clearly_better(by_second, by_first)
             ? collide_on_face(second, by_second.face, first, !is_body_first)
             : collide_on_face(first, by_first.face, second, is_body_first);
}
