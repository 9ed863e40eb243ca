#include "render/texture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// One face of one level, inside its border.
typedef struct face {
  uint32_t* texels;
  int width, height;
  ptrdiff_t stride;
} face;

static int halve(int size, int level) {
  return size >> level ? size >> level : 1;
}

// Finds a face in the atlas. stages/textures.h does the same in lanes.
static face face_at(render_texture* self, int level, int index) {
  face found = {self->texels, halve(self->width, level), halve(self->height, level), self->stride};
  if (level) {
    found.texels += self->lower_levels + self->width - (self->width >> (level - 1)) +
                    (ptrdiff_t)RENDER_LEVEL_GAP * (level - 1);
  }
  found.texels += (index * (found.height + 2) + 1) * found.stride + 1;
  return found;
}

static double from_srgb(double value) {
  return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static void copy_image(const render_image* image, int index, face to) {
  uint32_t levels[256];
  for (uint32_t i = 0; i < 256; i++) {
    levels[i] = image->is_srgb ? (uint32_t)lround(255 * from_srgb(i / 255.0)) : i;
  }
  const uint8_t* from = image->bytes;
  if (image->has_six_faces) from += (size_t)index * to.width * to.height * image->channels;
  for (int y = 0; y < to.height; y++) {
    for (int x = 0; x < to.width; x++, from += image->channels) {
      to.texels[y * to.stride + x] = levels[from[0]] | levels[from[1]] << 8 | levels[from[2]] << 16;
    }
  }
}

// Mixes two texels, by the weight of the second in 256ths, as stages/vectors.h does.
static uint32_t mix(uint32_t a, uint32_t b, uint32_t weight) {
  uint32_t red_blue = (a & 0xff00ff) * (256 - weight) + (b & 0xff00ff) * weight + 0x800080;
  uint32_t green = (a & 0xff00) * (256 - weight) + (b & 0xff00) * weight + 0x8000;
  return ((red_blue & 0xff00ff00) | (green & 0xff0000)) >> 8;
}

// Samples a level bilinearly at the centres of the next one's texels, as Mesa does. That is a box
// filter only where the size is even.
static void shrink(face from, face to) {
  double across = 256.0 * from.width / to.width;
  double down = 256.0 * from.height / to.height;
  for (int y = 0; y < to.height; y++) {
    ptrdiff_t v = (ptrdiff_t)((y + 0.5) * down - 127.5);
    for (int x = 0; x < to.width; x++) {
      ptrdiff_t u = (ptrdiff_t)((x + 0.5) * across - 127.5);
      const uint32_t* near = from.texels + v / 256 * from.stride + u / 256;
      const uint32_t* far = near + from.stride;
      to.texels[y * to.stride + x] =
          mix(mix(near[0], near[1], u % 256), mix(far[0], far[1], u % 256), v % 256);
    }
  }
}

static void repeat_edges(face own) {
  for (int y = 0; y < own.height; y++) {
    uint32_t* row = own.texels + y * own.stride;
    row[-1] = row[own.width - 1];
    row[own.width] = row[0];
  }
  uint32_t* first = own.texels - 1;
  uint32_t* last = first + (own.height - 1) * own.stride;
  size_t bytes = ((size_t)own.width + 2) * sizeof *first;
  memcpy(first - own.stride, last, bytes);
  memcpy(last + own.stride, first, bytes);
}

// The directions of each face's u and v. Face i looks along axis i / 2, backwards if i is odd.
static const int face_axes[6][2][3] = {{{0, 0, -1}, {0, -1, 0}}, {{0, 0, 1}, {0, -1, 0}},
                                       {{1, 0, 0}, {0, 0, 1}},   {{1, 0, 0}, {0, 0, -1}},
                                       {{1, 0, 0}, {0, -1, 0}},  {{-1, 0, 0}, {0, -1, 0}}};

// Returns the texel of a neighbouring face that lies at a place in one face's border.
static uint32_t beyond_edge(render_texture* self, int level, int index, int x, int y) {
  int size = halve(self->width, level);
  int point[3];  // in half texels from the cube's centre
  int axis = 0;
  for (int i = 0; i < 3; i++) {
    point[i] =
        face_axes[index][0][i] * (2 * x + 1 - size) + face_axes[index][1][i] * (2 * y + 1 - size);
    if (abs(point[i]) > size) axis = i;
  }
  point[index / 2] = index % 2 ? -size : size;

  int other = 2 * axis + (point[axis] < 0);
  int place[2];
  for (int k = 0; k < 2; k++) {
    const int* along = face_axes[other][k];
    int own = (along[0] * point[0] + along[1] * point[1] + along[2] * point[2] + size) / 2;
    place[k] = own < 0 ? 0 : own < size ? own : size - 1;
  }
  face found = face_at(self, level, other);
  return found.texels[place[1] * found.stride + place[0]];
}

static void join_edges(render_texture* self, int level, int index) {
  face own = face_at(self, level, index);
  for (int i = -1; i <= own.width; i++) {
    for (int edge = -1; edge <= own.width; edge += own.width + 1) {
      own.texels[edge * own.stride + i] = beyond_edge(self, level, index, i, edge);
      own.texels[i * own.stride + edge] = beyond_edge(self, level, index, edge, i);
    }
  }
}

render_texture* shoal_render_make_texture(const render_image* image) {
  render_texture head = {image->width, image->height};
  while ((image->width | image->height) >> (head.last_level + 1)) head.last_level++;
  int faces = image->is_cube ? 6 : 1;
  head.stride = image->width + RENDER_LEVEL_GAP * (head.last_level + 1);
  size_t upper = (size_t)head.stride * faces * (image->height + 2);
  size_t lower = (size_t)head.stride * faces * (halve(image->height, 1) + 2);
  head.lower_levels = (int)upper;
  render_texture* self = upper + lower <= INT32_MAX
                             ? calloc(1, sizeof *self + (upper + lower) * sizeof(uint32_t))
                             : NULL;
  if (!self) return NULL;

  *self = head;
  for (int level = 0; level <= self->last_level; level++) {
    for (int index = 0; index < faces; index++) {
      if (level) {
        shrink(face_at(self, level - 1, index), face_at(self, level, index));
      } else {
        copy_image(image, index, face_at(self, level, index));
      }
    }
    for (int index = 0; image->is_cube && index < faces; index++) join_edges(self, level, index);
    if (!image->is_cube) repeat_edges(face_at(self, level, 0));
  }
  return self;
}
