// A frame depends on its scene alone, and no scene is unsafe. tests/pixels/ compares frames with
// MuJoCo's.

#include <math.h>

#include "check.h"
#include "render/scenes.h"

static const render_pipeline* const pipelines[] = SHOAL_VARIANTS(shoal_render_pipeline);

// A renderer with its own frame, which is allocated exactly so that a sanitizer sees any overrun.
typedef struct painter {
  const render_pipeline* run;
  render_context* context;
  size_t pixels;
  uint8_t* rgb;
  float* depth;
} painter;

static painter open_painter(shoal_isa isa, render_desc desc) {
  size_t pixels = (size_t)desc.width * (size_t)desc.height;
  CHECK(isa < SHOAL_NUM_ISAS);
  desc.max_shapes = MOST_SHAPES;
  painter self = {pipelines[isa], pipelines[isa]->open(&desc), pixels, malloc(3 * pixels),
                  malloc(pixels * sizeof(float))};
  CHECK(self.context && self.rgb && self.depth);
  return self;
}

static void paint(painter* self, const render_scene* scene, int fill) {
  self->run->draw(self->context, scene, memset(self->rgb, fill, 3 * self->pixels));
  self->run->draw_depth(self->context, scene,
                        memset(self->depth, fill, self->pixels * sizeof(float)));
}

static void close_painter(painter* self) {
  self->run->close(self->context);
  free(self->rgb);
  free(self->depth);
}

// Each instruction set, with culling and caches, against the widest without them.
static void test_same_bytes(uint64_t seed, int width, int height, int scenes) {
  test_scene drawn;
  open_scenes(&drawn, seed);
  shoal_isa widest = shoal_isa_widest();
  painter plain = open_painter(widest, (render_desc){width, height, .is_exhaustive = true});
  painter fast[SHOAL_NUM_ISAS];
  for (shoal_isa isa = 0; isa <= widest; isa++)
    fast[isa] = open_painter(isa, (render_desc){width, height});

  for (int frame = 0; frame < 5 * scenes; frame++) {
    (frame % 5 ? change_shapes : draw_scene)(&drawn);
    paint(&plain, &drawn.scene, 0);
    for (shoal_isa isa = 0; isa <= widest; isa++) {
      paint(&fast[isa], &drawn.scene, 255);
      if (same_bytes(fast[isa].rgb, plain.rgb, 3 * plain.pixels) &&
          same_bytes(fast[isa].depth, plain.depth, plain.pixels * sizeof(float))) {
        continue;
      }
      (void)fprintf(stderr, "seed %d, frame %d, %s\n", (int)seed, frame, shoal_isa_name(isa));
      CHECK(false);
    }
  }
  for (shoal_isa isa = 0; isa <= widest; isa++) close_painter(&fast[isa]);
  close_painter(&plain);
  close_scenes(&drawn);
}

//------------------------------------------ wild scenes ------------------------------------------

static double draw_wild(shoal_random* random) {
  static const double values[] = {NAN, INFINITY, 0, 1e-42, 1e-20, 1e-6, 1e4, 1e8, 1e19, 3e38};
  double value = values[draw_below(random, sizeof values / sizeof *values)];
  return draw_below(random, 2) ? value : -value;
}

static void spoil_doubles(shoal_random* random, double* values, size_t count) {
  for (size_t i = 0; i < count; i++)
    values[i] = draw_below(random, 40) ? values[i] : draw_wild(random);
}

static void spoil_floats(shoal_random* random, float* values, size_t count) {
  for (size_t i = 0; i < count; i++)
    values[i] = draw_below(random, 20) ? values[i] : (float)draw_wild(random);
}

static void spoil(shoal_random* random, render_scene* scene) {
#define DOUBLES(member) spoil_doubles(random, (double*)&(member), sizeof(member) / sizeof(double))
#define FLOATS(member, count) spoil_floats(random, (float*)&(member), count)
  DOUBLES(scene->camera.pose);
  FLOATS(scene->camera.half_height, 1);
  FLOATS(scene->camera.near, 1);
  FLOATS(scene->camera.far, 1);
  for (render_light* light = scene->lights; light < scene->lights + scene->num_lights; light++) {
    DOUBLES(light->position);
    DOUBLES(light->direction);
    FLOATS(light->diffuse, 3);
    FLOATS(light->exponent, 1);
    FLOATS(light->attenuation, 3);
    FLOATS(light->shadow_extent, 1);
  }
  for (render_shape* shape = scene->shapes; shape < scene->shapes + scene->num_shapes; shape++) {
    DOUBLES(shape->pose);
    FLOATS(shape->size, 3);
    FLOATS(shape->material.rgba, 4);
    FLOATS(shape->material.shininess, 1);
    FLOATS(shape->material.reflectance, 1);
    FLOATS(shape->material.texture_scale, 3);
  }
}

// Every byte is written, and the next sound scene is as if the wild one had never been.
static void test_wild_scenes(shoal_isa isa, int scenes) {
  test_scene drawn;
  open_scenes(&drawn, 77);
  painter own = open_painter(isa, (render_desc){19, 13});
  painter twin = open_painter(isa, (render_desc){19, 13});
  painter spared = open_painter(isa, (render_desc){19, 13});
  for (int i = 0; i < scenes; i++) {
    draw_scene(&drawn);
    paint(&own, &drawn.scene, 0);
    paint(&twin, &drawn.scene, 0);
    paint(&spared, &drawn.scene, 0);
    CHECK(same_bytes(own.rgb, spared.rgb, 3 * own.pixels));
    spoil(&drawn.random, &drawn.scene);
    paint(&own, &drawn.scene, 0);
    paint(&twin, &drawn.scene, 255);
    CHECK(same_bytes(own.rgb, twin.rgb, 3 * own.pixels));
  }
  close_painter(&own);
  close_painter(&twin);
  close_painter(&spared);
  close_scenes(&drawn);
}

//------------------------------------------- geometry --------------------------------------------

// A thin string far from the world's origin covers the area that it should, at the right depth.
static void test_a_string_far_from_the_origin(void) {
  enum { SIDE = 200 };
  double target[3] = {1e6, 1e6, 0};
  render_shape string = {RENDER_CAPSULE,
                         {{1e6, 1e6, 0}, {0.8, 0, 0.6, 0, 1, 0, -0.6, 0, 0.8}},
                         {0.003F, 0.003F, 0.3F},
                         {{1, 1, 1, 1}, .emission = 1}};
  render_scene scene = {{looking_at((double[]){1e6, 1e6 - 4, 0}, target), 0.1F, 0.01F, 50},
                        .is_multisampled = true,
                        .num_shapes = 1,
                        .shapes = &string};
  painter own = open_painter(shoal_isa_widest(), (render_desc){SIDE, SIDE});
  paint(&own, &scene, 0);
  double covered = 0;
  for (size_t i = 0; i < own.pixels; i++) {
    covered += own.rgb[3 * i] / 255.0;
    CHECK(own.depth[i] == 50 || (own.depth[i] > 3.9969F && own.depth[i] < 4.0001F));
  }
  double pixel = 0.8 / SIDE;
  CHECK(fabs(covered * pixel * pixel / (0.006 * 0.6047) - 1) < 0.03);
  close_painter(&own);
}

int main(int argc, char** argv) {
  int rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
  static const int sizes[][3] = {{1, 1, 5},   {2, 7, 5},    {33, 17, 20}, {42, 42, 12},
                                 {3, 301, 4}, {700, 37, 1}, {16384, 3, 1}};
  for (int round = 0; round < rounds; round++) {
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
      test_same_bytes(100 * (uint64_t)round + i, sizes[i][0], sizes[i][1], sizes[i][2]);
    }
  }
  for (shoal_isa isa = 0; isa <= shoal_isa_widest(); isa++) test_wild_scenes(isa, 150 * rounds);
  test_a_string_far_from_the_origin();
  return 0;
}
