// Culling: the tiles that a shape or a shadow may touch.
//
// Each outline here is convex, so it has one run of tiles in each band. A region may have too many
// tiles, but never too few. Rounding is covered by a margin: no sample is nearer than an eighth of
// a pixel to its tile's edge.

#ifndef SHOAL_RENDER_STAGES_REGIONS_H_
#define SHOAL_RENDER_STAGES_REGIONS_H_

#include "render/stages/context.h"

// How far an outline must reach into a tile to matter, in pixels.
#define TO_A_SAMPLE 0.08F
#define TO_A_CENTER 0.45F

#define NO_COLUMN ((float)RENDER_MAX_SIDE)

// Returns the height in pixels at which each band of a group starts.
INLINE lanes band_bottoms(const render_context* self, int group) {
  return to_lanes((self->first_band + group * WIDTH + LANE_NUMBERS) * TILE_HEIGHT);
}

// Sets a group's runs to the tiles that have the x from `low` to `high`, among those `within`.
INLINE void set_runs(region* own, const region* within, int group, lanes low, lanes high) {
  lanes left = round_down(confine(low * (1.0F / TILE_WIDTH), -1, NO_COLUMN));
  lanes right = round_down(confine(high * (1.0F / TILE_WIDTH), -1, NO_COLUMN));
  own->left[group] = greater(left, within->left[group]);
  own->right[group] = lesser(right, within->right[group]);
}

// Makes a region of every tile of the strip, or of none.
static void fill_region(const render_context* self, bool is_full, region* own) {
  int bands = self->bands - self->first_band;
  if (bands > self->strip_bands) bands = self->strip_bands;
  own->first_group = 0;
  own->end_group = (bands + WIDTH - 1) / WIDTH;
  for (int group = 0; group < own->end_group; group++) {
    mask is_in = group * WIDTH + LANE_NUMBERS < (is_full ? bands : 0);
    own->left[group] = only(~is_in, splat(NO_COLUMN));
    own->right[group] = choose(is_in, splat((float)self->columns - 1), splat(-1));
  }
}

// Widens a region from fill_region until it holds another.
static void widen_region(region* own, const region* other) {
  for (int group = other->first_group; group < other->end_group; group++) {
    lanes left = other->left[group];
    lanes right = other->right[group];
    own->left[group] = lesser(own->left[group], choose(left <= right, left, splat(NO_COLUMN)));
    own->right[group] = greater(own->right[group], choose(left <= right, right, splat(-1)));
  }
}

// Lists a region's tiles in `room`.
STAGE tile_list list_tiles(const render_context* self, const region* own, tile* room) {
  size_t count = 0;
  for (int group = own->first_group; group < own->end_group; group++) {
    ints left = to_ints(own->left[group]);
    ints lengths = to_ints(own->right[group]) - left + 1;
    ints firsts = ((group * WIDTH + LANE_NUMBERS) << self->band_shift) + left;
    for (unsigned bands = mask_bits(lengths > 0); bands; bands &= bands - 1) {
      int lane = __builtin_ctz(bands);
      for (int done = 0; done < lengths[lane]; done += WIDTH) {
        ints run = firsts[lane] + done + LANE_NUMBERS;
        memcpy(room + count + done, &run, sizeof run);
      }
      count += (size_t)lengths[lane];
    }
  }
  return (tile_list){room, count};
}

//------------------------------------------- capsules --------------------------------------------

// All points within `radius` of a segment, or of those only the ones in a plane.
typedef struct capsule {
  xyz ends[2];
  float radius;
  xyz normal;  // of that plane, or else zero
} capsule;

// Returns how far a point's place in the picture can move, if the point moves by 1 at a depth of 1.
// `axis` and `toward` are the normal's parts along the picture's axis and along the depth.
INLINE float leverage(float place, float axis, float toward) {
  float lost = axis - place * toward;
  return sqrtf(most(1 + place * place - lost * lost, 0));
}

// Outlines a capsule as a segment in the picture, with a margin along each axis.
STAGE void outline_capsule(const render_context* self, const capsule* given, float inset,
                           const region* within, region* own) {
  const xyz* ends = given->ends;
  float nearest = least(ends[0].z, ends[1].z) - given->radius;
  own->first_group = own->end_group = 0;
  if (self->desc.is_exhaustive || !(nearest > 1e-3F * given->radius)) {
    if (self->desc.is_exhaustive || most(ends[0].z, ends[1].z) + given->radius > 0) *own = *within;
    return;
  }

  float scale = 1 / self->pixel_size;
  float x[2];
  float y[2];
  float margin_x = 0;
  float margin_y = 0;
  EACH(i, 2) {
    float across = ends[i].x / ends[i].z;
    float up = ends[i].y / ends[i].z;
    margin_x = most(margin_x, leverage(across, given->normal.x, given->normal.z));
    margin_y = most(margin_y, leverage(up, given->normal.y, given->normal.z));
    x[i] = across * scale + (float)self->desc.width / 2;
    y[i] = up * scale + (float)self->desc.height / 2;
  }
  margin_x = margin_x * given->radius * scale / nearest - inset;
  margin_y = margin_y * given->radius * scale / nearest - inset;

  int lower = y[1] < y[0];
  float start = (float)(self->first_band * TILE_HEIGHT);
  float first = (y[lower] - margin_y - start) / (TILE_HEIGHT * WIDTH);
  float end = (y[!lower] + margin_y - start) / (TILE_HEIGHT * WIDTH) + 1;
  own->first_group = (int)least(most(first, (float)within->first_group), BAND_GROUPS);
  own->end_group = (int)least(most(end, 0), (float)within->end_group);

  // the part of the segment that is near enough to each band
  float rise = most(y[!lower] - y[lower], 1e-3F);
  float slope = (x[!lower] - x[lower]) / rise;
  for (int group = own->first_group; group < own->end_group; group++) {
    lanes bottoms = band_bottoms(self, group) - y[lower];
    lanes from = bottoms - margin_y;
    lanes to = bottoms + (TILE_HEIGHT + margin_y);
    lanes x_from = confine(from, 0, rise) * slope + x[lower];
    lanes x_to = confine(to, 0, rise) * slope + x[lower];
    lanes high = choose((from <= rise) & (to >= 0), greater(x_from, x_to) + margin_x, splat(-1));
    set_runs(own, within, group, lesser(x_from, x_to) - margin_x, high);
  }
}

//-------------------------------------------- planes ---------------------------------------------

enum { NUM_EDGES = 6 };

// Finds the part of the picture that shows a plane up to some depth. That is where a ray has a
// positive product with each of six edges.
static void find_edges(const view_shape* plane, float near, float far, xyz edges[NUM_EDGES]) {
  float side = xyz_dot(plane->center, plane->axes[2]);
  xyz toward = xyz_scaled(plane->axes[2], side < 0 ? -1 : 1);
  float distance = fabsf(side);
  const float sizes[2] = {plane->size.x, plane->size.y};
  for (int i = 0; i < 4; i++) {
    xyz outward = xyz_scaled(plane->axes[i / 2], i % 2 ? -1 : 1);
    float reach = sizes[i / 2] + xyz_dot(plane->center, outward);
    edges[i] = xyz_moved(xyz_scaled(toward, reach), outward, -distance);
  }
  edges[4] = xyz_minus(xyz_scaled(toward, far), (xyz){0, 0, distance});
  edges[5] = xyz_moved((xyz){0, 0, distance}, toward, -near);
}

// Outlines the tiles that show some of a plane, or with `is_inner` only ones that it fills.
STAGE void outline_plane(const render_context* self, const view_shape* plane, float far,
                         bool is_inner, const region* within, region* own) {
  *own = *within;
  if (self->desc.is_exhaustive && is_inner) own->end_group = 0;
  if (self->desc.is_exhaustive) return;
  xyz edges[NUM_EDGES];
  find_edges(plane, self->view.setting.near, far, edges);

  // in pixels, each edge is a least or a greatest x that is linear in y
  for (int i = 0; i < NUM_EDGES; i++) {
    xyz edge = edges[i];
    float level = 1e-3F * fabsf(edge.y) / (float)self->desc.width + 1e-20F;
    float steepness = most(fabsf(edge.x), level);
    float slope = edge.y / steepness;
    float offset = edge.z / (self->pixel_size * steepness);
    float best = (slope > 0) != is_inner ? TILE_HEIGHT : 0;  // the y in a band that decides
    for (int group = own->first_group; group < own->end_group; group++) {
      lanes y = band_bottoms(self, group) + (best - (float)self->desc.height / 2);
      lanes room = y * slope + offset - (float)(is_inner ? TILE_WIDTH : 0);
      lanes middle = splat((float)self->desc.width / 2);
      set_runs(own, own, group, edge.x > 0 ? middle - room : splat(-1),
               edge.x > 0 ? splat(FAR_AWAY) : middle + room);
    }
  }
}

static void outline_shape(const render_context* self, const view_shape* shape, const region* within,
                          region* own) {
  if (shape->kind == RENDER_PLANE) {
    outline_plane(self, shape, self->view.setting.far, false, within, own);
  } else {
    capsule bound = {{shape->ends[0], shape->ends[1]}, shape->radius};
    outline_capsule(self, &bound, TO_A_SAMPLE, within, own);
  }
}

#endif  // SHOAL_RENDER_STAGES_REGIONS_H_
