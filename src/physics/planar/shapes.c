#include "physics/planar/shapes.h"

static const float third = 1.0F / 3;

// A polygon's area, and its first and second moments about a point.
typedef struct moments {
  float area;
  planar_vec first;
  float second;
} moments;

// Sums the moments of the triangles between `apex` and each face.
static moments moments_about(const planar_shape* polygon, planar_vec apex) {
  moments sum = {0};
  for (int i = 0; i < polygon->count; i++) {
    planar_vec a = minus(polygon->vertices[i], apex);
    planar_vec b = minus(polygon->vertices[next_vertex(polygon, i)], apex);
    float area = 0.5F * cross(a, b);
    float squares = (a.x * a.x + b.x * a.x + b.x * b.x) + (a.y * a.y + b.y * a.y + b.y * b.y);
    sum.area += area;
    sum.first = plus(sum.first, scaled(area * third, plus(a, b)));
    sum.second += 0.5F * third * area * squares;
  }
  return sum;
}

planar_shape shoal_planar_polygon(const planar_vec* vertices, int count) {
  planar_shape polygon = {count};
  for (int i = 0; i < count; i++) {
    polygon.vertices[i] = vertices[i];
    polygon.normals[i] = unit(right_of(minus(vertices[next_vertex(&polygon, i)], vertices[i])));
  }
  moments sum = moments_about(&polygon, (planar_vec){0, 0});
  polygon.centroid = scaled(1 / sum.area, sum.first);
  return polygon;
}

planar_shape shoal_planar_rectangle(float half_width, float half_height) {
  float x = half_width;
  float y = half_height;
  return (planar_shape){
      4, {{-x, -y}, {x, -y}, {x, y}, {-x, y}}, {{0, -1}, {1, 0}, {0, 1}, {-1, 0}}};
}

planar_shape shoal_planar_edge(planar_vec from, planar_vec to) {
  planar_vec normal = unit(right_of(minus(to, from)));
  return (planar_shape){2, {from, to}, {normal, negated(normal)}};
}

planar_mass shoal_planar_mass(const planar_shape* polygon, float density) {
  planar_vec mean = {0, 0};
  for (int i = 0; i < polygon->count; i++) mean = plus(mean, polygon->vertices[i]);
  mean = scaled(1 / (float)polygon->count, mean);
  moments sum = moments_about(polygon, mean);
  float mass = density * sum.area;

  // Box2D moves the inertia to the origin and back, and averages the center over a body's shapes.
  // Both round, even for one shape.
  planar_vec offset = scaled(1 / sum.area, sum.first);
  planar_vec center = plus(offset, mean);
  float about_origin = density * sum.second + mass * (dot(center, center) - dot(offset, offset));
  center = scaled(1 / mass, scaled(mass, center));
  return (planar_mass){1 / mass, 1 / (about_origin - mass * dot(center, center)), center};
}

planar_box shoal_planar_bounds(const planar_shape* shape, planar_pose pose) {
  planar_vec first = to_world(pose, shape->vertices[0]);
  planar_box box = {first, first};
  for (int i = 1; i < shape->count; i++) box = box_with(box, to_world(pose, shape->vertices[i]));
  return widened(box, PLANAR_SKIN);
}

static float meet_edge(const planar_shape* edge, planar_vec start, planar_vec reach, float limit) {
  planar_vec from = edge->vertices[0];
  float fraction = dot(edge->normals[0], minus(from, start)) / dot(edge->normals[0], reach);
  if (!(fraction >= 0 && fraction <= limit)) return limit;

  planar_vec span = minus(edge->vertices[1], from);
  planar_vec point = plus(start, scaled(fraction, reach));
  float along = dot(minus(point, from), span) / dot(span, span);
  return along >= 0 && along <= 1 ? fraction : limit;
}

// Cuts the ray down to its part behind every face. A ray that starts inside does not enter.
static float meet_polygon(const planar_shape* polygon, planar_vec start, planar_vec reach,
                          float limit) {
  float enters = 0;
  float leaves = limit;
  bool has_entered = false;
  for (int i = 0; i < polygon->count; i++) {
    float depth = dot(polygon->normals[i], minus(polygon->vertices[i], start));
    float rate = dot(polygon->normals[i], reach);
    if (rate < 0 && depth < enters * rate) {
      enters = depth / rate;
      has_entered = true;
    }
    if (rate > 0 && depth < leaves * rate) leaves = depth / rate;
    if (leaves < enters || (rate == 0 && depth < 0)) return limit;
  }
  return has_entered ? enters : limit;
}

float shoal_planar_meet_ray(const planar_shape* shape, planar_vec start, planar_vec reach,
                            float limit) {
  return is_edge(shape) ? meet_edge(shape, start, reach, limit)
                        : meet_polygon(shape, start, reach, limit);
}
