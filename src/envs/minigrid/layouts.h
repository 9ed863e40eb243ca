// The shoal_env of each Minigrid layout, for ids.c to list.

#ifndef SHOAL_ENVS_MINIGRID_LAYOUTS_H_
#define SHOAL_ENVS_MINIGRID_LAYOUTS_H_

#include "grid/core.h"

extern const shoal_env shoal_grid_blocked_unlock_pickup, shoal_grid_crossing, shoal_grid_dist_shift,
    shoal_grid_door_key, shoal_grid_dynamic_obstacles, shoal_grid_empty, shoal_grid_fetch,
    shoal_grid_four_rooms, shoal_grid_go_to_door, shoal_grid_go_to_object,
    shoal_grid_go_to_object_v1, shoal_grid_key_corridor, shoal_grid_lava_gap,
    shoal_grid_locked_room, shoal_grid_maze_full, shoal_grid_maze_full_v1, shoal_grid_maze_pair,
    shoal_grid_memory, shoal_grid_multi_room, shoal_grid_perfect_maze, shoal_grid_playground,
    shoal_grid_put_near, shoal_grid_put_near_v1, shoal_grid_red_blue_doors, shoal_grid_unlock,
    shoal_grid_unlock_pickup;

#endif  // SHOAL_ENVS_MINIGRID_LAYOUTS_H_
