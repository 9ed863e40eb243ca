// The Minigrid ids, each with its layout and the options that the reference registers it with.

#include "envs/family.h"
#include "envs/minigrid/layouts.h"

// clang-format off
#define ID(name, env, ...) \
  {{"MiniGrid-" name, "minigrid", 0, NAN}, {&shoal_grid_##env}, .implied = {__VA_ARGS__}}
#define NO_OPTIONS {NULL}
#define RANDOM_START {"agent_start_pos", NAN}
#define WALLS {"obstacle_type", .text = "wall"}
#define ROOMS(count) {"minNumRooms", count}, {"maxNumRooms", count}
#define FROM_EAST(quarters, visited) \
  {"agent_room", 2, 1, true}, {"num_quarters", quarters}, {"num_rooms_visited", visited}

static const shoal_catalog_entry ids[] = {
    ID("BlockedUnlockPickup-v0", blocked_unlock_pickup, NO_OPTIONS),
    ID("DistShift1-v0", dist_shift, {"strip2_row", 2}),
    ID("DistShift2-v0", dist_shift, {"strip2_row", 5}),
    ID("DoorKey-5x5-v0", door_key, {"size", 5}),
    ID("DoorKey-6x6-v0", door_key, {"size", 6}),
    ID("DoorKey-8x8-v0", door_key, {"size", 8}),
    ID("DoorKey-16x16-v0", door_key, {"size", 16}),
    ID("Dynamic-Obstacles-5x5-v0", dynamic_obstacles, {"size", 5}, {"n_obstacles", 2}),
    ID("Dynamic-Obstacles-6x6-v0", dynamic_obstacles, {"size", 6}, {"n_obstacles", 3}),
    ID("Dynamic-Obstacles-8x8-v0", dynamic_obstacles, {"size", 8}, {"n_obstacles", 4}),
    ID("Dynamic-Obstacles-16x16-v0", dynamic_obstacles, {"size", 16}, {"n_obstacles", 8}),
    ID("Dynamic-Obstacles-Random-5x5-v0", dynamic_obstacles,
       {"size", 5}, {"n_obstacles", 2}, RANDOM_START),
    ID("Dynamic-Obstacles-Random-6x6-v0", dynamic_obstacles,
       {"size", 6}, {"n_obstacles", 3}, RANDOM_START),
    ID("Empty-5x5-v0", empty, {"size", 5}),
    ID("Empty-6x6-v0", empty, {"size", 6}),
    ID("Empty-8x8-v0", empty, {"size", 8}),
    ID("Empty-16x16-v0", empty, {"size", 16}),
    ID("Empty-Random-5x5-v0", empty, {"size", 5}, RANDOM_START),
    ID("Empty-Random-6x6-v0", empty, {"size", 6}, RANDOM_START),
    ID("Fetch-5x5-N2-v0", fetch, {"size", 5}, {"numObjs", 2}),
    ID("Fetch-6x6-N2-v0", fetch, {"size", 6}, {"numObjs", 2}),
    ID("Fetch-8x8-N3-v0", fetch, {"size", 8}, {"numObjs", 3}),
    ID("FourRooms-v0", four_rooms, NO_OPTIONS),
    ID("GoToDoor-5x5-v0", go_to_door, {"size", 5}),
    ID("GoToDoor-6x6-v0", go_to_door, {"size", 6}),
    ID("GoToDoor-8x8-v0", go_to_door, {"size", 8}),
    ID("GoToObject-6x6-N2-v0", go_to_object, {"size", 6}, {"numObjs", 2}),
    ID("GoToObject-8x8-N2-v0", go_to_object, {"size", 8}, {"numObjs", 2}),
    ID("GoToObject-6x6-N2-v1", go_to_object_v1, {"size", 6}, {"numObjs", 2}),
    ID("GoToObject-8x8-N2-v1", go_to_object_v1, {"size", 8}, {"numObjs", 2}),
    ID("KeyCorridorS3R1-v0", key_corridor, {"room_size", 3}, {"num_rows", 1}),
    ID("KeyCorridorS3R2-v0", key_corridor, {"room_size", 3}, {"num_rows", 2}),
    ID("KeyCorridorS3R3-v0", key_corridor, {"room_size", 3}, {"num_rows", 3}),
    ID("KeyCorridorS4R3-v0", key_corridor, {"room_size", 4}, {"num_rows", 3}),
    ID("KeyCorridorS5R3-v0", key_corridor, {"room_size", 5}, {"num_rows", 3}),
    ID("KeyCorridorS6R3-v0", key_corridor, {"room_size", 6}, {"num_rows", 3}),
    ID("LavaCrossingS9N1-v0", crossing, {"size", 9}, {"num_crossings", 1}),
    ID("LavaCrossingS9N2-v0", crossing, {"size", 9}, {"num_crossings", 2}),
    ID("LavaCrossingS9N3-v0", crossing, {"size", 9}, {"num_crossings", 3}),
    ID("LavaCrossingS11N5-v0", crossing, {"size", 11}, {"num_crossings", 5}),
    ID("LavaGapS5-v0", lava_gap, {"size", 5}),
    ID("LavaGapS6-v0", lava_gap, {"size", 6}),
    ID("LavaGapS7-v0", lava_gap, {"size", 7}),
    ID("LockedRoom-v0", locked_room, NO_OPTIONS),
    ID("MazeLavaS9-v0", perfect_maze, {"size", 9}),
    ID("MazeLavaS11-v0", perfect_maze, {"size", 11}),
    ID("MazeLavaS15-v0", perfect_maze, {"size", 15}),
    ID("MazeS9-v0", perfect_maze, {"size", 9}, WALLS),
    ID("MazeS11-v0", perfect_maze, {"size", 11}, WALLS),
    ID("MazeS15-v0", perfect_maze, {"size", 15}, WALLS),
    ID("MemoryS7-v0", memory, {"size", 7}),
    ID("MemoryS9-v0", memory, {"size", 9}),
    ID("MemoryS11-v0", memory, {"size", 11}),
    ID("MemoryS13-v0", memory, {"size", 13}),
    ID("MemoryS13Random-v0", memory, {"size", 13}, {"random_length", 1}),
    ID("MemoryS17Random-v0", memory, {"size", 17}, {"random_length", 1}),
    ID("MultiRoom-N2-S4-v0", multi_room, ROOMS(2), {"maxRoomSize", 4}),
    ID("MultiRoom-N4-S5-v0", multi_room, ROOMS(6), {"maxRoomSize", 5}),  // six, despite its name
    ID("MultiRoom-N4-S5-v1", multi_room, ROOMS(4), {"maxRoomSize", 5}),
    ID("MultiRoom-N6-v0", multi_room, ROOMS(6)),
    ID("ObstructedMaze-1Dl-v0", maze_pair, {"key_in_box", 0}, {"blocked", 0}),
    ID("ObstructedMaze-1Dlh-v0", maze_pair, {"blocked", 0}),
    ID("ObstructedMaze-1Dlhb-v0", maze_pair, NO_OPTIONS),
    ID("ObstructedMaze-2Dl-v0", maze_full, FROM_EAST(1, 4), {"key_in_box", 0}, {"blocked", 0}),
    ID("ObstructedMaze-2Dlh-v0", maze_full, FROM_EAST(1, 4), {"blocked", 0}),
    ID("ObstructedMaze-2Dlhb-v0", maze_full, FROM_EAST(1, 4)),
    ID("ObstructedMaze-1Q-v0", maze_full, {"num_quarters", 1}, {"num_rooms_visited", 5}),
    ID("ObstructedMaze-2Q-v0", maze_full, FROM_EAST(2, 11)),
    ID("ObstructedMaze-Full-v0", maze_full, NO_OPTIONS),
    ID("ObstructedMaze-2Dlhb-v1", maze_full_v1, FROM_EAST(1, 4)),
    ID("ObstructedMaze-1Q-v1", maze_full_v1, {"num_quarters", 1}, {"num_rooms_visited", 5}),
    ID("ObstructedMaze-2Q-v1", maze_full_v1, FROM_EAST(2, 11)),
    ID("ObstructedMaze-Full-v1", maze_full_v1, NO_OPTIONS),
    ID("ObstructedMaze-2Q-v2", maze_full_v1, {"num_quarters", 2}, {"num_rooms_visited", 11}),
    ID("Playground-v0", playground, NO_OPTIONS),
    ID("PutNear-6x6-N2-v0", put_near, {"size", 6}, {"numObjs", 2}),
    ID("PutNear-8x8-N3-v0", put_near, {"size", 8}, {"numObjs", 3}),
    ID("PutNear-6x6-N2-v1", put_near_v1, {"size", 6}, {"numObjs", 2}),
    ID("PutNear-8x8-N3-v1", put_near_v1, {"size", 8}, {"numObjs", 3}),
    ID("RedBlueDoors-6x6-v0", red_blue_doors, {"size", 6}),
    ID("RedBlueDoors-8x8-v0", red_blue_doors, {"size", 8}),
    ID("SimpleCrossingS9N1-v0", crossing, {"size", 9}, {"num_crossings", 1}, WALLS),
    ID("SimpleCrossingS9N2-v0", crossing, {"size", 9}, {"num_crossings", 2}, WALLS),
    ID("SimpleCrossingS9N3-v0", crossing, {"size", 9}, {"num_crossings", 3}, WALLS),
    ID("SimpleCrossingS11N5-v0", crossing, {"size", 11}, {"num_crossings", 5}, WALLS),
    ID("Unlock-v0", unlock, NO_OPTIONS),
    ID("UnlockPickup-v0", unlock_pickup, NO_OPTIONS),
    {{NULL}},
};
// clang-format on

SHOAL_FAMILY(minigrid) {
  return ids;
}
