#include "physics/sim/scenery.h"

#include <stdlib.h>
#include <string.h>

#include "physics/sim/coverage.h"

enum { VISIBLE_GROUPS = 3, MOST_PIXELS = 1 << 25 };  // the latter is within the wrappers' limit

#define RADIANS_PER_DEGREE (3.14159265358979323846 / 180)

typedef struct reader {
  const sim_model* shared;
  const char* description;
  const char* view;
  sim_scenery* scenery;
  shoal_error missing;  // a phrase that names what cannot be drawn
  bool lacks_memory;
} reader;

//------------------------------------------ the model --------------------------------------------

static int64_t number_of(const reader* self, const char* prefix, const char* name) {
  return shoal_mujoco_number(self->description, prefix, name);
}

static double real_of(const reader* self, const char* item) {
  double reals[3];
  shoal_mujoco_reals(self->description, item, "", reals);
  return reals[0];
}

static void refuse(reader* self, const char* feature) {
  shoal_sim_name_feature(&self->missing, feature);
}

// Returns one item of an array and its size, or NULL if this version of MuJoCo has none such. It
// comes from Python's model, as only that still has its textures.
static const void* item_at(const reader* self, const char* name, size_t index, size_t* bytes) {
  char key[48];
  (void)snprintf(key, sizeof key, "model.%s", name);
  mj_extent extent;
  if (!shoal_mujoco_find_extent(self->description, key, &extent) || index >= extent.count)
    return NULL;
  *bytes = extent.item_bytes;
  const mj_binding* mj = &self->shared->mj;
  return (const char*)shoal_mujoco_model_array(mj, mj->original, extent) + index * *bytes;
}

// These two read an item whose size differs between versions. An absent one is 0.
static int64_t whole_at(const reader* self, const char* name, size_t index) {
  size_t bytes = 0;
  const void* item = item_at(self, name, index, &bytes);
  if (!item) return 0;
  return bytes == 1   ? *(const uint8_t*)item
         : bytes == 4 ? *(const int32_t*)item
                      : *(const int64_t*)item;
}

static double real_at(const reader* self, const char* name, size_t index) {
  size_t bytes = 0;
  const void* item = item_at(self, name, index, &bytes);
  return !item ? 0 : bytes == sizeof(float) ? *(const float*)item : *(const double*)item;
}

// Reads a row of an array that has `count` columns.
static void read_floats(const reader* self, const char* name, size_t row, size_t count, float* to) {
  for (size_t i = 0; i < count; i++) to[i] = (float)real_at(self, name, row * count + i);
}

static size_t count_of(const reader* self, const char* size) {
  return (size_t)number_of(self, "size.", size);
}

//------------------------------------------- materials -------------------------------------------

static const render_texture* read_texture(reader* self, size_t id) {
  render_texture** own = &self->scenery->textures[id];
  if (*own) return *own;
  size_t bytes = 0;
  render_image image = {item_at(self, "tex_data", (size_t)whole_at(self, "tex_adr", id), &bytes),
                        (int)whole_at(self, "tex_width", id), (int)whole_at(self, "tex_height", id),
                        (int)whole_at(self, "tex_nchannel", id),
                        whole_at(self, "tex_type", id) != number_of(self, "mjTEXTURE_", "2D")};
  if (image.channels != 3) {
    refuse(self, "a texture that has not three channels");
    return NULL;
  }
  int64_t color_space = whole_at(self, "tex_colorspace", id);
  image.is_srgb = color_space && color_space == number_of(self, "mjCOLORSPACE_", "SRGB");
  image.has_six_faces = image.is_cube && image.height != image.width;
  if (image.is_cube) image.height = image.width;
  *own = shoal_render_make_texture(&image);
  self->lacks_memory |= !*own;
  return *own;
}

static const render_texture* read_sky(reader* self) {
  for (size_t id = 0; id < self->scenery->num_textures; id++) {
    if (whole_at(self, "tex_type", id) == number_of(self, "mjTEXTURE_", "SKYBOX"))
      return read_texture(self, id);
  }
  return NULL;
}

// Reads a material but for its texture. -1 is the default one.
static render_material read_material(const reader* self, int64_t id) {
  if (id < 0) return (render_material){{0.5F, 0.5F, 0.5F, 1}, .specular = 0.5F, .shininess = 0.5F};
  render_material material = {.emission = (float)real_at(self, "mat_emission", (size_t)id),
                              .specular = (float)real_at(self, "mat_specular", (size_t)id),
                              .shininess = (float)real_at(self, "mat_shininess", (size_t)id),
                              .reflectance = (float)real_at(self, "mat_reflectance", (size_t)id)};
  read_floats(self, "mat_rgba", (size_t)id, 4, material.rgba);
  return material;
}

// Returns the id of a material's texture of colours, or -1.
static int64_t texture_of(const reader* self, int64_t material) {
  if (material < 0) return -1;
  int64_t index =
      material * number_of(self, "mjNTEXROLE", "") + number_of(self, "mjTEXROLE_", "RGB");
  return whole_at(self, "mat_texid", (size_t)index);
}

static void add_texture(reader* self, int64_t material, sim_object* object) {
  int64_t id = texture_of(self, material);
  if (id < 0) return;
  bool is_flat = whole_at(self, "tex_type", (size_t)id) == number_of(self, "mjTEXTURE_", "2D");
  if (is_flat != (object->kind == RENDER_PLANE)) {
    refuse(self,
           is_flat ? "a 2D texture on a shape that is not a plane" : "a cube texture on a plane");
    return;
  }
  object->material.texture = read_texture(self, (size_t)id);
  object->is_uniform = whole_at(self, "mat_texuniform", (size_t)material) != 0;
  float* repeats = object->material.texture_scale;
  read_floats(self, "mat_texrepeat", (size_t)material, 2, repeats);
  for (int i = 0; i < 2; i++) {
    if (repeats[i] <= 0 && !self->scenery->has_legacy_floor) repeats[i] = 1;
  }
}

//-------------------------------------------- objects --------------------------------------------

// Gives the kind of a type of geom. Returns false, and names the type, if it has none.
static bool read_kind(reader* self, int64_t type, render_kind* kind) {
  static const char* const names[] = {
      [RENDER_PLANE] = "PLANE",       [RENDER_SPHERE] = "SPHERE",
      [RENDER_CAPSULE] = "CAPSULE",   [RENDER_ELLIPSOID] = "ELLIPSOID",
      [RENDER_CYLINDER] = "CYLINDER", [RENDER_BOX] = "BOX"};
  for (*kind = RENDER_PLANE; *kind <= RENDER_BOX; ++*kind) {
    if (type == number_of(self, "mjGEOM_", names[*kind])) return true;
  }
  refuse(self, type == number_of(self, "mjGEOM_", "HFIELD") ? "a height field"
               : type == number_of(self, "mjGEOM_", "MESH") ? "a mesh"
                                                            : "a geom of an unknown type");
  return false;
}

static void read_object(reader* self, bool is_site, size_t id) {
#define OWN(array) (is_site ? "site_" array : "geom_" array)
  sim_object object = {is_site, id};
  int64_t material = whole_at(self, OWN("matid"), id);
  object.material = read_material(self, material);
  float rgba[4];
  read_floats(self, OWN("rgba"), id, 4, rgba);
  float alpha = is_default_color(rgba) ? object.material.rgba[3] : rgba[3];
  if (whole_at(self, OWN("group"), id) >= VISIBLE_GROUPS) return;

  // what cannot be seen may be of any kind, but a task could give it an alpha later
  shoal_error missing = self->missing;
  bool has_kind = read_kind(self, whole_at(self, OWN("type"), id), &object.kind);
  if (has_kind) add_texture(self, material, &object);
  bool is_endless =
      real_at(self, OWN("size"), 3 * id) <= 0 || real_at(self, OWN("size"), 3 * id + 1) <= 0;
  if (has_kind && object.kind == RENDER_PLANE && is_endless) refuse(self, "an infinite plane");
  if (has_kind && object.kind == RENDER_BOX && object.material.reflectance > 0) {
    refuse(self, "a box that reflects");
  }
  if (alpha == 0) self->missing = missing;
  if (has_kind) self->scenery->objects[self->scenery->num_objects++] = object;
}

static bool is_actuated(const reader* self, size_t tendon) {
  for (size_t i = 0; i < count_of(self, "nu"); i++) {
    if (whole_at(self, "actuator_trntype", i) == number_of(self, "mjTRN_", "TENDON") &&
        whole_at(self, "actuator_trnid", 2 * i) == (int64_t)tendon) {
      return true;
    }
  }
  return false;
}

// Returns whether a tendon's path has an item of some type. A fixed tendon's has only joints.
static bool has_wrap(const reader* self, size_t tendon, const char* type) {
  size_t first = (size_t)whole_at(self, "tendon_adr", tendon);
  for (size_t i = 0, count = (size_t)whole_at(self, "tendon_num", tendon); i < count; i++) {
    if (whole_at(self, "wrap_type", first + i) == number_of(self, "mjWRAP_", type)) return true;
  }
  return false;
}

static bool is_enabled(const reader* self, const char* flag) {
  return !(number_of(self, "opt.", "disableflags") & number_of(self, "mjDSBL_", flag));
}

static void read_tendon(reader* self, size_t id) {
  if (has_wrap(self, id, "JOINT") || whole_at(self, "tendon_group", id) >= VISIBLE_GROUPS) return;
  if (has_wrap(self, id, "SPHERE") || has_wrap(self, id, "CYLINDER")) {
    refuse(self, "a tendon that wraps around a geom");
  }
  int64_t material = whole_at(self, "tendon_matid", id);
  if (texture_of(self, material) >= 0) refuse(self, "a tendon with a texture");

  sim_tendon* tendon = &self->scenery->tendons[self->scenery->num_tendons++];
  *tendon =
      (sim_tendon){id, (float)real_at(self, "tendon_width", id), read_material(self, material),
                   .margin = real_at(self, "tendon_margin", id)};
  float rgba[4];
  read_floats(self, "tendon_rgba", id, 4, rgba);
  if (!is_default_color(rgba)) memcpy(tendon->material.rgba, rgba, sizeof rgba);
  for (size_t i = 0; i < 2; i++) tendon->range[i] = real_at(self, "tendon_range", 2 * id + i);
  for (size_t i = 0; i < 5; i++) tendon->solimp[i] = real_at(self, "tendon_solimp_lim", 5 * id + i);

  bool is_limited = whole_at(self, "tendon_limited", id) != 0;
  tendon->shows_limit = shoal_mujoco_number(self->view, "colors_limits", "") && is_limited &&
                        material < 0 && is_default_color(rgba) && is_enabled(self, "LIMIT") &&
                        is_enabled(self, "CONSTRAINT");
  tendon->can_hang = is_limited && tendon->range[0] == 0 && whole_at(self, "tendon_num", id) == 2 &&
                     real_at(self, "tendon_stiffness", id) == 0 &&
                     real_at(self, "tendon_damping", id) == 0 &&
                     real_at(self, "tendon_frictionloss", id) == 0 && !is_actuated(self, id) &&
                     is_enabled(self, "GRAVITY");
}

static void read_shapes(reader* self) {
  sim_scenery* own = self->scenery;
  size_t geoms = count_of(self, "ngeom");
  size_t sites = count_of(self, "nsite");
  size_t tendons = count_of(self, "ntendon");
  own->textures = calloc(count_of(self, "ntex") + 1, sizeof(render_texture*));
  own->objects = calloc(geoms + sites + 1, sizeof *own->objects);
  own->tendons = calloc(tendons + 1, sizeof *own->tendons);
  self->lacks_memory = !own->textures || !own->objects || !own->tendons;
  if (self->lacks_memory) return;
  own->num_textures = count_of(self, "ntex");

  for (size_t id = 0; id < geoms; id++) read_object(self, false, id);
  for (size_t id = 0; id < sites; id++) read_object(self, true, id);
  for (size_t id = 0; id < tendons; id++) read_tendon(self, id);
  if (count_of(self, "nskin")) refuse(self, "a skin");
  if (count_of(self, "nflex")) refuse(self, "a flex");
  own->scene.sky = read_sky(self);

  int64_t points = number_of(self, "vis.quality.", "numslices") + 1;
  own->hanging_points = points < 3                    ? 3
                        : points < SIM_HANGING_POINTS ? (int)points
                                                      : SIM_HANGING_POINTS;
  shoal_mujoco_reals(self->description, "vis.rgba.", "constraint", own->limit_color);
  size_t segments = own->num_tendons * (size_t)own->hanging_points + count_of(self, "nwrap");
  own->desc.max_shapes = own->num_objects + (own->num_tendons ? segments : 0);
}

//-------------------------------------------- lights ---------------------------------------------

static void read_color(const reader* self, const char* name, float color[3]) {
  double reals[3];
  shoal_mujoco_reals(self->description, "vis.headlight.", name, reals);
  for (int i = 0; i < 3; i++) color[i] = (float)reals[i];
}

static render_light read_light(reader* self, size_t id) {
  // older versions have only a flag, whose values are the first two of the type
  int64_t type = whole_at(self, "light_type", id) + whole_at(self, "light_directional", id);
  if (type > 1) refuse(self, "a point light or an image light");
  double cutoff = real_at(self, "light_cutoff", id);
  render_light light = {type == 0, whole_at(self, "light_castshadow", id) != 0,
                        .cos_cutoff = (float)cos(cutoff * RADIANS_PER_DEGREE),
                        .exponent = (float)real_at(self, "light_exponent", id)};
  read_floats(self, "light_ambient", id, 3, light.ambient);
  read_floats(self, "light_diffuse", id, 3, light.diffuse);
  read_floats(self, "light_specular", id, 3, light.specular);
  read_floats(self, "light_attenuation", id, 3, light.attenuation);

  double angle = fmin(cutoff * real_of(self, "vis.map.shadowscale"), 80) * RADIANS_PER_DEGREE;
  double clip = real_of(self, "vis.map.shadowclip") * real_of(self, "stat.extent");
  light.shadow_extent = (float)(light.is_spot ? tan(angle) : clip);
  return light;
}

// OpenGL has eight lights, and MuJoCo leaves out any more.
static void read_lights(reader* self) {
  render_scene* scene = &self->scenery->scene;
  if (number_of(self, "vis.headlight.", "active")) {
    self->scenery->light_ids[scene->num_lights++] = -1;
    read_color(self, "ambient", scene->lights->ambient);
    read_color(self, "diffuse", scene->lights->diffuse);
    read_color(self, "specular", scene->lights->specular);
  }
  for (size_t id = 0; id < count_of(self, "nlight") && scene->num_lights < RENDER_MAX_LIGHTS;
       id++) {
    if (!whole_at(self, "light_active", id)) continue;
    self->scenery->light_ids[scene->num_lights] = (int)id;
    scene->lights[scene->num_lights++] = read_light(self, id);
  }
  scene->ambient = scene->num_lights ? 0 : 0.3F;
  scene->shadow_map_size = (int)number_of(self, "vis.quality.", "shadowsize");
}

//-------------------------------------------- camera ---------------------------------------------

static render_pose place_free_camera(const char* view) {
  double lookat[3];
  double orbit[3];
  shoal_mujoco_reals(view, "lookat", "", lookat);
  shoal_mujoco_reals(view, "orbit", "", orbit);
  double azimuth = orbit[1] * RADIANS_PER_DEGREE;
  double elevation = orbit[2] * RADIANS_PER_DEGREE;
  double right[3] = {sin(azimuth), -cos(azimuth), 0};
  double up[3] = {-sin(elevation) * cos(azimuth), -sin(elevation) * sin(azimuth), cos(elevation)};
  double back[3] = {-cos(elevation) * cos(azimuth), -cos(elevation) * sin(azimuth),
                    -sin(elevation)};
  render_pose pose;
  for (size_t i = 0; i < 3; i++) {
    pose.position[i] = lookat[i] + orbit[0] * back[i];
    pose.rotation[3 * i] = right[i];
    pose.rotation[3 * i + 1] = up[i];
    pose.rotation[3 * i + 2] = back[i];
  }
  return pose;
}

static void read_camera(reader* self) {
  sim_scenery* own = self->scenery;
  size_t id = (size_t)own->camera;
  bool is_free = own->camera == SIM_FREE_CAMERA;
  if (is_free ? number_of(self, "vis.global.", "orthographic")
              : whole_at(self, "cam_projection", id) + whole_at(self, "cam_orthographic", id)) {
    refuse(self, "an orthographic camera");
  }
  if (!is_free && real_at(self, "cam_sensorsize", 2 * id) != 0)
    refuse(self, "a camera with intrinsics");

  double fovy = is_free ? real_of(self, "vis.global.fovy") : real_at(self, "cam_fovy", id);
  double extent = real_of(self, "stat.extent");
  own->scene.camera =
      (render_camera){place_free_camera(self->view), (float)tan(fovy / 2 * RADIANS_PER_DEGREE),
                      (float)(real_of(self, "vis.map.znear") * extent),
                      (float)(real_of(self, "vis.map.zfar") * extent)};
  own->scene.is_multisampled = number_of(self, "vis.quality.", "offsamples") > 1;
}

//-------------------------------------------- opening --------------------------------------------

static shoal_status read_view(reader* self, shoal_error* error) {
  sim_scenery* own = self->scenery;
  int64_t size[3];
  shoal_mujoco_item(self->view, "size", size);
  for (int i = 0; i < 2; i++) {
    if (size[i] >= 1 && size[i] <= RENDER_MAX_SIDE) continue;
    return shoal_fail(error, SHOAL_BAD_VALUE, "%s must be from 1 to %d, not %lld",
                      i ? "height" : "width", RENDER_MAX_SIDE, (long long)size[i]);
  }
  if (size[0] * size[1] > MOST_PIXELS) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "a frame may have %d pixels at most, not %d by %d",
                      MOST_PIXELS, (int)size[0], (int)size[1]);
  }
  int64_t camera = shoal_mujoco_number(self->view, "camera", "");
  int64_t last_camera = number_of(self, "size.", "ncam") - 1;
  if (camera < SIM_FREE_CAMERA || camera > last_camera) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "camera_id must be -1, the free camera, or one of this model's %d, not %lld",
                      (int)last_camera + 1, (long long)camera);
  }
  own->desc = (render_desc){(int)size[0], (int)size[1]};
  own->camera = (int)camera;
  own->has_legacy_floor = shoal_mujoco_number(self->view, "legacy_floor", "") ||
                          number_of(self, "version", "") < 3012000;
  return SHOAL_OK;
}

static void find_data_arrays(reader* self) {
#define FIND_EXTENT(Type, name)                                                             \
  shoal_mujoco_find_extent(self->description, "data." #name, &self->scenery->extents.name); \
  if (self->scenery->extents.name.item_bytes != sizeof(Type))                               \
    refuse(self, "no usable " #name " in this version of MuJoCo");
  SCENERY_DATA_ARRAYS(FIND_EXTENT)
}

shoal_status shoal_sim_open_scenery(sim_model* shared, shoal_layout* layout, shoal_error* error) {
  static const render_pipeline* const pipelines[] = SHOAL_VARIANTS(shoal_render_pipeline);
  sim_scenery* own = shared->scenery = calloc(1, sizeof *own);
  if (!own) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a model's picture");
  reader self = {shared, shared->options[SIM_DESCRIPTION].text, shared->options[SIM_VIEW].text,
                 own};
  shoal_isa isa = SHOAL_BASELINE;
  shoal_status status = shoal_isa_choose(&isa, error);
  if (!status) status = read_view(&self, error);
  if (status) return status;

  own->pipeline = pipelines[isa];
  find_data_arrays(&self);
  read_camera(&self);
  read_lights(&self);
  read_shapes(&self);
  if (self.lacks_memory)
    return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a model's textures");
  if (*self.missing.message) {
    return shoal_fail(
        error, SHOAL_BAD_VALUE,
        "Shoal's renderer cannot draw this model, which has %.300s. Only render() can, "
        "with OpenGL",
        self.missing.message);
  }
  layout->frame = (shoal_field){"frame", SHOAL_UINT8, {own->desc.height, own->desc.width, 3}};
  return SHOAL_OK;
}

void shoal_sim_close_scenery(sim_scenery* self) {
  if (!self) return;
  for (size_t i = 0; i < self->num_textures; i++) free(self->textures[i]);
  free(self->textures);
  free(self->objects);
  free(self->tendons);
  free(self);
}
