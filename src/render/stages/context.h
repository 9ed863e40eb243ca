// One thread's memory, and the division of a frame into tiles.
//
// A tile has a pixel in each lane: its lower row, and then its upper one. A band is one row of
// tiles. As in OpenGL, both count from the bottom left, so each tile is whole 2x2 quads. A large
// frame is drawn in strips of some bands each, which bounds the memory that the stages work in.

#ifndef SHOAL_RENDER_STAGES_CONTEXT_H_
#define SHOAL_RENDER_STAGES_CONTEXT_H_

#include <stdlib.h>

#include "base/arena.h"
#include "render/renderer.h"
#include "render/stages/vectors.h"
#include "render/still.h"

enum {
  TILE_WIDTH = WIDTH / 2,
  TILE_HEIGHT = 2,
  SAMPLES = 4,
  STRIP_BANDS = 64,  // at most, and fewer if they would have more than STRIP_TILES
  STRIP_TILES = 4096,
  BAND_GROUPS = STRIP_BANDS / WIDTH,

  // The tiles that are shaded together. Each stage of shading is a short loop over them, in which
  // the processor overlaps several tiles, and their values stay in the L1 cache.
  CHUNK = 32,

  WINDOW = 24,  // the vertices along each axis that a plane is lit on; see planes.h
};

// A tile of the strip: its band, shifted left by the context's `band_shift`, plus its column.
typedef uint32_t tile;

typedef struct tile_list {
  tile* tiles;
  size_t count;
} tile_list;

typedef struct tile_set {
  tile_list list;  // in the order added
  bool* has;       // by tile
} tile_set;

// A region: one run of tiles in each band. A lane here is a band, and a group is a vector of them.
typedef struct region {
  int first_group, end_group;                   // the others are empty
  lanes left[BAND_GROUPS], right[BAND_GROUPS];  // the first and the last column
} region;

enum { REAL, MIRRORED, NUM_LAYERS };

// The samples of a tile that shows more than one surface.
typedef struct tile_samples {
  lanes depth[NUM_LAYERS][SAMPLES];
  words color[SAMPLES];
} tile_samples;

// A ray from a surface towards a light.
typedef struct shadow_ray {
  vec origin, direction;
  lanes reach;  // the distance within which a shape blocks it; 0 where none can
  mask is_blocked;
} shadow_ray;

// The boxes around WIDTH shapes, as one light sees them: across it twice, and then along it.
typedef struct light_boxes {
  lanes low[3], high[3];
} light_boxes;

struct render_context {
  // the strip
  region scissor;      // the tiles to draw
  region floor;        // those of them that may show some floor
  region inner_floor;  // those in which it is behind every sample
  words* picture;      // by tile; where there are samples, the floor's colour until the end
  tile_samples* samples;
  tile_set sampled;
  int first_band;

  // constant
  int columns, bands;  // of the frame
  int band_shift;
  int strip_bands;
  render_desc desc;
  void* block;

  // kept between frames
  view_camera sky_camera;
  bool has_sky;
  words* sky;  // by tile, of the whole frame
  render_still still;

  // the frame
  render_view view;
  float pixel_size;                  // at a depth of 1
  float sample_offsets[SAMPLES][2];  // likewise, from a pixel's centre
  lanes* column_x;                   // and those centres, by column
  lanes* band_y;                     // and by band of the frame
  bool is_still_only;                // the still picture is being drawn
  light_boxes* boxes[RENDER_MAX_LIGHTS];

  // the shape that is being drawn
  tile* tiles;
  uint32_t* casters;
  uint32_t (*vertices)[WINDOW * WINDOW];  // a plane's light; see planes.h
  ints* shadows;                          // on a plane, by tile: a bit for each light
  tile* shadow_tiles;
  shadow_ray* rays;  // by tile, for those in `cast`
  tile_set cast;
};

//-------------------------------------------- memory ---------------------------------------------

static void place_tile_set(tile_set* set, size_t tiles, shoal_arena* arena) {
  set->list.tiles = shoal_arena_take(arena, tiles + 1, sizeof(tile));
  set->has = shoal_arena_take(arena, tiles, sizeof(bool));
}

static void place_context(render_context* self, shoal_arena* arena) {
  size_t shapes = self->desc.max_shapes;
  size_t tiles = (size_t)self->strip_bands << self->band_shift;
#define TAKE(member, count) self->member = shoal_arena_take(arena, count, sizeof *self->member)
  TAKE(sky, (size_t)self->bands << self->band_shift);
  TAKE(column_x, self->columns);
  TAKE(band_y, self->bands);
  TAKE(still.rgb, (size_t)self->desc.width * self->desc.height * 3);
  TAKE(still.shapes, shapes);
  TAKE(still.is_still, shapes);
  TAKE(view.shapes, shapes);
  TAKE(view.mirrored_shapes, shapes);
  TAKE(view.order, shapes);
  for (int i = 0; i < RENDER_MAX_LIGHTS; i++) TAKE(boxes[i], shapes / WIDTH + 1);
  TAKE(picture, tiles);
  TAKE(samples, tiles);
  place_tile_set(&self->sampled, tiles, arena);
  TAKE(tiles, tiles + WIDTH);  // a list is written a whole vector at a time
  TAKE(casters, shapes);
  TAKE(vertices, 1 + RENDER_MAX_LIGHTS);
  TAKE(shadows, tiles);
  TAKE(shadow_tiles, tiles + WIDTH);
  TAKE(rays, tiles);
  place_tile_set(&self->cast, tiles, arena);
}

static render_context* open_context(const render_desc* desc) {
  render_context sizes = {.desc = *desc,
                          .columns = (desc->width + TILE_WIDTH - 1) / TILE_WIDTH,
                          .bands = (desc->height + TILE_HEIGHT - 1) / TILE_HEIGHT};
  while (1 << sizes.band_shift < sizes.columns) sizes.band_shift++;
  int fitting = STRIP_TILES >> sizes.band_shift;
  sizes.strip_bands = fitting < 1 ? 1 : fitting < STRIP_BANDS ? fitting : STRIP_BANDS;
  if (sizes.strip_bands > sizes.bands) sizes.strip_bands = sizes.bands;

  // the context is in its own block, which aligns its vectors
  shoal_arena arena = {0};
  shoal_arena_take(&arena, 1, sizeof sizes);
  place_context(&sizes, &arena);
  sizes.block = shoal_arena_fill(&arena);
  if (!sizes.block) return NULL;
  render_context* self = shoal_arena_take(&arena, 1, sizeof sizes);
  *self = sizes;
  place_context(self, &arena);
  return self;
}

static void close_context(render_context* self) {
  if (self) free(self->block);
}

//--------------------------------------------- tiles ---------------------------------------------

// Adds tiles to a set, and returns those that it lacked.
INLINE tile_list add_tiles(tile_set* set, tile_list added) {
  tile* restrict fresh = set->list.tiles + set->list.count;
  bool* restrict has = set->has;
  size_t count = 0;
  for (size_t i = 0; i < added.count; i++) {
    tile at = fresh[count] = added.tiles[i];
    count += !has[at];
    has[at] = true;
  }
  set->list.count += count;
  return (tile_list){fresh, count};
}

INLINE void clear_tiles(tile_set* set) {
  for (size_t i = 0; i < set->list.count; i++) set->has[set->list.tiles[i]] = false;
  set->list.count = 0;
}

// Returns up to CHUNK tiles of a list, from its entry `first`.
INLINE tile_list chunk_of(tile_list list, size_t first) {
  return (tile_list){list.tiles + first, list.count - first < CHUNK ? list.count - first : CHUNK};
}

INLINE int band_of(const render_context* self, tile at) {
  return (int)(at >> self->band_shift);
}

INLINE int column_of(const render_context* self, tile at) {
  return (int)(at & ((1U << self->band_shift) - 1));
}

// Returns the rays through the centres of a tile's pixels. They have a z of 1, so the distance
// along one is a depth.
INLINE vec rays_of(const render_context* self, tile at) {
  return (vec){self->column_x[column_of(self, at)],
               self->band_y[self->first_band + band_of(self, at)], splat(1)};
}

// Returns the rays through one sample of each pixel, given those through the centres.
INLINE vec sample_rays(const render_context* self, vec centers, int sample) {
  const float* offset = self->sample_offsets[sample];
  return (vec){centers.x + offset[0], centers.y + offset[1], splat(1)};
}

// Returns whether a shape is in the picture that is being drawn.
INLINE bool is_shown(const render_context* self, uint32_t index) {
  return !self->is_still_only || self->still.is_still[index];
}

#endif  // SHOAL_RENDER_STAGES_CONTEXT_H_
