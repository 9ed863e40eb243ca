// Shadows: one ray a pixel towards each light, in place of MuJoCo's shadow map.
//
// As with the map, shadows exist only in the light's square frustum, and beyond its near plane.
// Every shape but the floor casts one, even if it is transparent, but a plane casts none on
// another. On a plane, a ray starts from the centre of the map's texel, because a large floor shows
// those texels as steps in a shadow's edge.

#ifndef SHOAL_RENDER_STAGES_SHADOWS_H_
#define SHOAL_RENDER_STAGES_SHADOWS_H_

#include "render/stages/lighting.h"
#include "render/stages/rays.h"
#include "render/stages/regions.h"

// A pixel's centre may lie far off the edge of a plane that it shows. Beyond this many times the
// plane's bounding radius, it has no shadow.
#define SHADOWED_RADII 1.25F

//-------------------------------------------- casters --------------------------------------------

// Bounds what lies within some radius of a shape's axis, as a light sees it. A spot sees in
// perspective.
static void bound_for_light(const view_light* light, const view_shape* shape, float radius,
                            float low[3], float high[3]) {
  xyz ends[2] = {xyz_minus(shape->ends[0], light->position),
                 xyz_minus(shape->ends[1], light->position)};
  float depths[2] = {xyz_dot(ends[0], light->direction), xyz_dot(ends[1], light->direction)};
  low[2] = least(depths[0], depths[1]) - radius;
  high[2] = most(depths[0], depths[1]) + radius;
  for (int axis = 0; axis < 2; axis++) {
    float first = xyz_dot(ends[0], light->across[axis]);
    float second = xyz_dot(ends[1], light->across[axis]);
    float margin = radius;
    if (light->is_spot) {
      first /= depths[0];
      second /= depths[1];
      margin *= sqrtf(1 + most(first * first, second * second)) / low[2];
    }
    bool is_bounded = !light->is_spot || low[2] > 1e-3F * radius;
    low[axis] = is_bounded ? least(first, second) - margin : -FAR_AWAY;
    high[axis] = is_bounded ? most(first, second) + margin : FAR_AWAY;
  }
}

// Fills the boxes of each light that casts shadows, in the order of drawing.
STAGE void bound_casters(render_context* self) {
  const render_view* view = &self->view;
  for (int k = 0; k < view->setting.num_lights; k++) {
    const view_light* light = &view->setting.lights[k];
    for (size_t i = 0; light->casts_shadow && i < view->num_drawn; i++) {
      float low[3];
      float high[3];
      const view_shape* shape = &view->shapes[view->order[i]];
      bound_for_light(light, shape, shape->radius * 1.01F, low, high);
      light_boxes* boxes = &self->boxes[k][i / WIDTH];
      EACH(axis, 3) {
        boxes->low[axis][i % WIDTH] = low[axis];
        boxes->high[axis][i % WIDTH] = high[axis];
      }
    }
  }
}

// Returns whether a light shines on a plane's front at more than a grazing angle.
static bool faces_light(const view_shape* plane, const view_light* light) {
  if (light->is_spot) return xyz_dot(xyz_minus(light->position, plane->center), plane->axes[2]) > 0;
  return xyz_dot(light->direction, plane->axes[2]) < -0.01F;
}

// Lists in `casters` the shapes that may shadow one, and returns their number.
STAGE size_t find_casters(render_context* self, uint32_t receiver, int light) {
  const render_view* view = &self->view;
  const view_shape* shape = &view->shapes[receiver];
  bool is_plane = shape->kind == RENDER_PLANE;
  const view_light* source = &view->setting.lights[light];
  if (is_plane && !faces_light(shape, source)) return 0;

  // a solid is shaded up to a few pixels off its surface
  float depth = most(shape->ends[0].z, shape->ends[1].z) + shape->radius;
  float radius = is_plane ? 1.01F * SHADOWED_RADII * shape->radius
                          : shape->radius + 2.5F * self->pixel_size * depth;
  float low[3];
  float high[3];
  bound_for_light(source, shape, radius, low, high);

  size_t count = 0;
  for (size_t first = 0; first < view->num_drawn; first += WIDTH) {
    const light_boxes* boxes = &self->boxes[light][first / WIDTH];
    mask is_near = (boxes->low[2] < high[2]) & (boxes->high[2] > view->setting.near);
    EACH(axis, 2) is_near &= (boxes->low[axis] < high[axis]) & (boxes->high[axis] > low[axis]);
    if (self->desc.is_exhaustive) is_near = EVERYWHERE;
    is_near &= LANE_NUMBERS < (int)(view->num_drawn - first);
    for (unsigned bits = mask_bits(is_near); bits; bits &= bits - 1) {
      uint32_t index = view->order[first + (size_t)__builtin_ctz(bits)];
      if (index == receiver || !is_shown(self, index)) continue;
      if (is_plane && view->shapes[index].kind == RENDER_PLANE) continue;
      self->casters[count++] = index;
    }
  }
  return count;
}

//--------------------------------------------- rays ----------------------------------------------

// Returns half the width of a light's frustum at some depths.
INLINE lanes frustum_at(const view_light* light, lanes depth) {
  return light->is_spot ? light->shadow_extent * depth : splat(light->shadow_extent);
}

INLINE shadow_ray ray_to_light(const render_context* self, const view_light* light, vec point) {
  vec offset = minus(point, spread(light->position));
  lanes depth = along(offset, light->direction);
  lanes aside = greater(magnitude(along(offset, light->across[0])),
                        magnitude(along(offset, light->across[1])));
  light_path path = path_to(light, point);
  lanes reach = depth - self->view.setting.near;
  mask is_mapped = (aside <= frustum_at(light, depth)) & (reach > 0);
  if (light->is_spot) reach *= path.distance / depth;
  return (shadow_ray){point, path.direction, only(is_mapped, reach)};
}

// Moves a point to the centre of its texel. The map has a border of one texel, which MuJoCo leaves
// out when it draws the map, but not when it reads it.
INLINE vec snap_to_texel(const render_context* self, const view_light* light, vec point) {
  float texels = self->view.setting.shadow_map_size / 2;
  vec offset = minus(point, spread(light->position));
  lanes extent = frustum_at(light, along(offset, light->direction));
  lanes per_length = texels / extent;
  EACH(axis, 2) {
    lanes aside = along(offset, light->across[axis]);
    lanes texel = round_down(confine(aside * per_length, -1e6F, 1e6F)) + 0.5F;
    point = moved(point, spread(light->across[axis]), texel * extent * (1 / (texels - 1)) - aside);
  }
  return point;
}

INLINE void block_each(render_kind kind, const view_shape* restrict caster, tile_list which,
                       shadow_ray* restrict rays) {
  for (size_t i = 0; i < which.count; i++) {
    shadow_ray* ray = &rays[which.tiles[i]];
    ray->is_blocked |= blocks(kind, caster, ray);
  }
}

// Marks where a shape blocks the listed rays.
STAGE void block_rays(const view_shape* caster, tile_list which, shadow_ray* rays) {
  BY_KIND(caster->kind, block_each, caster, which, rays);
}

//--------------------------------------- shadows on solids ---------------------------------------

// Removes a light's pass wherever a shadow falls on some surfaces of a solid.
STAGE void shadow_solid(render_context* self, const lit_shape* lit, int light,
                        const surface* surfaces, size_t count, vec* pass) {
  size_t num_casters = find_casters(self, lit->index, light);
  if (!num_casters) return;
  shadow_ray rays[CHUNK];
  tile wanted[CHUNK];
  tile_list which = {wanted, 0};
  for (size_t i = 0; i < count; i++) {
    rays[i] = ray_to_light(self, &lit->lights[light], surfaces[i].point);
    wanted[which.count] = (tile)i;
    which.count += any((rays[i].reach > 0) & (pass[i].x + pass[i].y + pass[i].z > 0));
  }
  for (size_t i = 0; i < num_casters; i++) {
    block_rays(&self->view.shapes[self->casters[i]], which, rays);
  }
  for (size_t i = 0; i < count; i++) pass[i] = vec_only(~rays[i].is_blocked, pass[i]);
}

//--------------------------------------- shadows on planes ---------------------------------------

// Returns the points of a plane that a tile's pixels show. Beyond its horizon they are far away.
INLINE vec points_on(const view_shape* plane, vec rays) {
  float side = xyz_dot(plane->center, plane->axes[2]);
  lanes approach = along(rays, xyz_scaled(plane->axes[2], side < 0 ? -1 : 1));
  return scaled(rays, fabsf(side) / greater(approach, splat(1e-6F)));
}

// Outlines the shadow of a shape on a plane, by projecting its bounding capsule from the light.
static void outline_shadow(const render_context* self, const view_light* light,
                           const view_shape* caster, const view_shape* plane, const region* within,
                           region* own) {
  xyz normal = plane->axes[2];
  float light_height = xyz_dot(xyz_minus(light->position, plane->center), normal);
  capsule shadow = {.normal = normal};
  for (int i = 0; i < 2; i++) {
    xyz offset = xyz_minus(caster->ends[i], light->position);
    xyz ray = light->is_spot ? offset : light->direction;
    float fall = -xyz_dot(ray, normal);
    float height = xyz_dot(xyz_minus(caster->ends[i], plane->center), normal);
    shadow.ends[i] = xyz_moved(caster->ends[i], ray, height / fall);

    // snapping moves a ray by up to 1.5 texels along each axis
    float length = xyz_length(ray);
    float texel = light->shadow_extent / (self->view.setting.shadow_map_size / 2 - 1);
    float radius = caster->radius + 2.2F * texel * (light->is_spot ? length + caster->radius : 1);
    float clearance = light->is_spot ? fall - radius : fall;
    if (!(clearance > 0.01F * length)) {
      *own = *within;
      return;
    }
    float growth = light->is_spot ? light_height / clearance : 1;
    shadow.radius = most(shadow.radius, radius * growth * length / fall);
  }
  outline_capsule(self, &shadow, TO_A_CENTER, within, own);
}

STAGE void cast_from_plane(render_context* self, const view_shape* restrict plane,
                           const view_light* restrict light, tile_list fresh) {
  for (size_t i = 0; i < fresh.count; i++) {
    vec point = points_on(plane, rays_of(self, fresh.tiles[i]));
    self->rays[fresh.tiles[i]].origin = snap_to_texel(self, light, point);
  }

  xyz axis = xyz_minus(plane->ends[1], plane->ends[0]);
  float per_square = 1 / xyz_dot(axis, axis);
  float radius = SHADOWED_RADII * plane->radius;
  for (size_t i = 0; i < fresh.count; i++) {
    shadow_ray* ray = &self->rays[fresh.tiles[i]];
    *ray = ray_to_light(self, light, ray->origin);

    vec offset = minus(ray->origin, spread(plane->ends[0]));
    offset = moved(offset, spread(axis), -confine(along(offset, axis) * per_square, 0, 1));
    ray->reach = only(dot(offset, offset) < radius * radius, ray->reach);
  }
}

// Fills `shadows` for the tiles of a plane, which are given both as a region and as a list.
STAGE void shadow_plane(render_context* self, const lit_shape* lit, const region* outline,
                        tile_list tiles) {
  for (size_t i = 0; i < tiles.count; i++) self->shadows[tiles.tiles[i]] = NOWHERE;
  for (int k = 0; k < lit->num_lights; k++) {
    size_t num_casters = has_pass(lit, k) ? find_casters(self, lit->index, k) : 0;
    for (size_t i = 0; i < num_casters; i++) {
      const view_shape* caster = &self->view.shapes[self->casters[i]];
      region shadow;
      outline_shadow(self, &lit->lights[k], caster, lit->shape, outline, &shadow);
      tile_list which = list_tiles(self, &shadow, self->shadow_tiles);
      cast_from_plane(self, lit->shape, &lit->lights[k], add_tiles(&self->cast, which));
      block_rays(caster, which, self->rays);
    }
    for (size_t i = 0; i < self->cast.list.count; i++) {
      tile at = self->cast.list.tiles[i];
      self->shadows[at] |= self->rays[at].is_blocked & 1 << k;
    }
    clear_tiles(&self->cast);
  }
}

#endif  // SHOAL_RENDER_STAGES_SHADOWS_H_
