// Shading a plane.
//
// MuJoCo lights a plane only at the vertices of a coarse grid, and interpolates over two triangles
// in each cell. That shows plainly under a spot, so it is done here too, for a window of WINDOW by
// WINDOW vertices in front of the eye. Beyond the window the cells look small, and each pixel is
// lit by itself.
//
// The context has a table of the window's vertices for each pass. A vertex's light is a word.

#ifndef SHOAL_RENDER_STAGES_PLANES_H_
#define SHOAL_RENDER_STAGES_PLANES_H_

#include "render/stages/shadows.h"
#include "render/stages/textures.h"

enum { VERTEX_BITS = 10, FULL_LIGHT = (1 << VERTEX_BITS) - 1, MOST_CELLS = 200 };

// The grid along one axis. Its cells have one width, but for a narrower one at each end.
typedef struct grid_axis {
  float cell;
  float inner;  // the distance from the middle to the two end cells
  float size;   // and to the plane's edge
  float first;  // the window's first vertex
  int count;    // and its number of vertices
} grid_axis;

typedef struct lit_plane {
  lit_shape lit;
  grid_axis axes[2];
} lit_plane;

//----------------------------------------- the vertices ------------------------------------------

static grid_axis lay_out_grid(const view_shape* plane, int axis) {
  float size = axis ? plane->size.y : plane->size.x;
  float spacing = most(plane->size.z, size / (MOST_CELLS - 2));
  int inner_cells = (int)least(size / spacing + 1e-4F, MOST_CELLS) & ~1;
  grid_axis grid = {2 * spacing, least((float)inner_cells * spacing, size), size};
  int vertices = inner_cells + 3;
  grid.count = vertices < WINDOW ? vertices : WINDOW;

  // put the eye at the window's edge, as far as the camera looks along this axis
  float eye = (grid.inner - xyz_dot(plane->center, plane->axes[axis])) / grid.cell + 1;
  float first = eye + (plane->axes[axis].z - 1) * (WINDOW - 2) / 2;
  grid.first = (float)(int)least(most(first, 0), (float)(vertices - grid.count));
  return grid;
}

// Returns the coordinates of some of the window's vertices.
INLINE lanes vertices_at(const grid_axis* grid, ints indices) {
  return confine((to_lanes(indices) + (grid->first - 1)) * grid->cell - grid->inner, -grid->size,
                 grid->size);
}

INLINE surface surface_of_plane(const view_shape* plane, vec point) {
  return (surface){point, unit(point), spread(plane->axes[2]), spread(plane->axes[2])};
}

// Lights some rows of the window, from `first_row`.
static void light_rows(render_context* self, const lit_plane* plane, int first_row, int rows) {
  const view_shape* shape = plane->lit.shape;
  surface surfaces[CHUNK];
  int places[CHUNK];
  size_t count = 0;
  for (int row = first_row; row < first_row + rows; row++) {
    vec start = moved(spread(shape->center), spread(shape->axes[1]),
                      vertices_at(&plane->axes[1], row + NOWHERE));
    for (int column = 0; column < plane->axes[0].count; column += WIDTH) {
      lanes x = vertices_at(&plane->axes[0], column + LANE_NUMBERS);
      surfaces[count] = surface_of_plane(shape, moved(start, spread(shape->axes[0]), x));
      places[count++] = row * WINDOW + column;
    }
  }

  for (int pass = FIRST_PASS; count && pass < plane->lit.num_lights; pass++) {
    if (!has_pass(&plane->lit, pass)) continue;
    vec light[CHUNK];
    light_pass(&plane->lit, pass, surfaces, count, light);
    for (size_t i = 0; i < count; i++) {
      words packed = pack(scaled(light[i], splat(FULL_LIGHT)), VERTEX_BITS);
      memcpy(self->vertices[pass - FIRST_PASS] + places[i], &packed, sizeof packed);
    }
  }
}

// Lights a plane's window, and finds its shadows.
STAGE lit_plane prepare_plane(render_context* self, const lit_shape* lit, const region* outline,
                              tile_list tiles) {
  lit_plane plane = {*lit, {lay_out_grid(lit->shape, 0), lay_out_grid(lit->shape, 1)}};
  enum { ROWS = CHUNK / (WINDOW / WIDTH) };
  for (int row = 0, end = plane.axes[1].count; row < end; row += ROWS) {
    light_rows(self, &plane, row, end - row < ROWS ? end - row : ROWS);
  }
  shadow_plane(self, lit, outline, tiles);
  return plane;
}

//------------------------------------------ the pixels -------------------------------------------

// Where a tile's pixels lie among the window's vertices.
typedef struct window_place {
  mask is_outside;
  ints index;        // of the cell's first vertex
  mask is_upper;     // the triangle has the cell's last vertex, and not its first
  lanes weights[3];  // of that vertex, of the next along x, and of the next along y
} window_place;

// Returns the fraction within a cell along one axis, and gives the cell.
INLINE lanes place_on_axis(const grid_axis* grid, lanes coordinate, ints* cell, mask* is_outside) {
  float per_end = grid->size > grid->inner ? 1 / (grid->size - grid->inner) : 0;
  float per_cell = 1 / grid->cell;
  coordinate = confine(coordinate, -grid->size, grid->size);
  lanes inner = confine(coordinate, -grid->inner, grid->inner);
  lanes place = inner * per_cell + (grid->inner * per_cell + 1 - grid->first) +
                (coordinate - inner) * per_end;
  lanes kept = confine(place, 0, (float)grid->count - 1.0001F);
  *is_outside |= magnitude(place - kept) > 0.001F;
  *cell = to_ints(kept);
  return kept - to_lanes(*cell);
}

INLINE window_place place_in_window(const lit_plane* plane, lanes x, lanes y) {
  window_place place = {NOWHERE};
  ints column;
  ints row;
  x = place_on_axis(&plane->axes[0], x, &column, &place.is_outside);
  y = place_on_axis(&plane->axes[1], y, &row, &place.is_outside);
  place.index = row * WINDOW + column;

  lanes excess = x + y - 1;
  lanes beyond = greater(excess, ZERO);
  place.is_upper = excess > 0;
  place.weights[0] = magnitude(excess) * (1.0F / FULL_LIGHT);
  place.weights[1] = (x - beyond) * (1.0F / FULL_LIGHT);
  place.weights[2] = (y - beyond) * (1.0F / FULL_LIGHT);
  return place;
}

STAGE void interpolate_light(const uint32_t* vertices, const window_place* restrict places,
                             size_t count, vec* restrict light) {
  for (size_t i = 0; i < count; i++) {
    const window_place* place = &places[i];
    corners cell = load_corners(vertices, &place->index, WINDOW);
    words third = (words)choose(place->is_upper, (lanes)cell.at[1][1], (lanes)cell.at[0][0]);
    vec sum = scaled(unpack(third, VERTEX_BITS), place->weights[0]);
    sum = moved(sum, unpack(cell.at[0][1], VERTEX_BITS), place->weights[1]);
    light[i] = moved(sum, unpack(cell.at[1][0], VERTEX_BITS), place->weights[2]);
  }
}

// The tiles of a chunk that have pixels beyond the window.
typedef struct outliers {
  size_t count;
  size_t indices[CHUNK];
  surface surfaces[CHUNK];
} outliers;

STAGE void find_outliers(const render_context* self, const view_shape* shape, tile_list tiles,
                         const window_place* places, outliers* restrict found) {
  found->count = 0;
  for (size_t i = 0; i < tiles.count; i++) {
    found->indices[found->count] = i;
    found->count += any(places[i].is_outside);
  }
  for (size_t i = 0; i < found->count; i++) {
    vec point = points_on(shape, rays_of(self, tiles.tiles[found->indices[i]]));
    found->surfaces[i] = surface_of_plane(shape, point);
  }
}

// Adds each pass to the colours of a chunk.
static void light_plane(const render_context* self, const lit_shape* lit, tile_list tiles,
                        const window_place* places, const words* texels, words* colors) {
  outliers beyond;
  find_outliers(self, lit->shape, tiles, places, &beyond);
  for (int pass = FIRST_PASS; pass < lit->num_lights; pass++) {
    if (!has_pass(lit, pass)) continue;
    vec light[CHUNK];
    vec exact[CHUNK];
    interpolate_light(self->vertices[pass - FIRST_PASS], places, tiles.count, light);
    light_pass(lit, pass, beyond.surfaces, beyond.count, exact);
    for (size_t i = 0; i < beyond.count; i++) {
      size_t at = beyond.indices[i];
      light[at] = vec_choose(places[at].is_outside, exact[i], light[at]);
    }
    for (size_t i = 0; pass != FIRST_PASS && i < tiles.count; i++) {
      light[i] = vec_only((self->shadows[tiles.tiles[i]] & 1 << pass) == 0, light[i]);
    }
    add_pass(light, texels, tiles.count, colors);
  }
}

// Shades up to CHUNK tiles of a plane that has been prepared.
STAGE void shade_plane(const render_context* restrict self, const lit_plane* restrict plane,
                       tile_list tiles, words* restrict colors) {
  if (!tiles.count) return;
  const view_shape* shape = plane->lit.shape;
  lanes x[CHUNK];
  lanes y[CHUNK];
  for (size_t i = 0; i < tiles.count; i++) {
    vec offset = minus(points_on(shape, rays_of(self, tiles.tiles[i])), spread(shape->center));
    x[i] = along(offset, shape->axes[0]);
    y[i] = along(offset, shape->axes[1]);
  }

  words texels[CHUNK];
  fill_colors(texels, tiles.count, WHITE);
  if (shape->texture) {
    lookup lookups[CHUNK];
    for (size_t i = 0; i < tiles.count; i++) {
      lookups[i] =
          place_in_flat(shape->texture, x[i] * shape->texture_scale.x + shape->texture_offset[0],
                        y[i] * shape->texture_scale.y + shape->texture_offset[1]);
    }
    sample_flat(shape->texture, lookups, tiles.count, texels);
  }

  window_place places[CHUNK];
  for (size_t i = 0; i < tiles.count; i++) places[i] = place_in_window(plane, x[i], y[i]);
  fill_colors(colors, tiles.count, BLACK);
  light_plane(self, &plane->lit, tiles, places, texels, colors);
}

#endif  // SHOAL_RENDER_STAGES_PLANES_H_
