// The shoal_env of each BabyAI level, for ids.c to list.

#ifndef SHOAL_ENVS_BABYAI_LEVELS_H_
#define SHOAL_ENVS_BABYAI_LEVELS_H_

#include "shoal/env.h"

extern const shoal_env shoal_baby_action_obj_door, shoal_baby_blocked_unlock_pickup,
    shoal_baby_boss_level, shoal_baby_boss_level_no_unlock, shoal_baby_find_obj, shoal_baby_go_to,
    shoal_baby_go_to_door, shoal_baby_go_to_imp_unlock, shoal_baby_go_to_local,
    shoal_baby_go_to_obj, shoal_baby_go_to_obj_door, shoal_baby_go_to_red_ball,
    shoal_baby_go_to_red_ball_grey, shoal_baby_go_to_red_blue_ball, shoal_baby_go_to_seq,
    shoal_baby_key_corridor, shoal_baby_key_in_box, shoal_baby_mini_boss_level,
    shoal_baby_move_two_across, shoal_baby_one_room, shoal_baby_open_any, shoal_baby_open_door,
    shoal_baby_open_doors_order, shoal_baby_open_red_door, shoal_baby_open_two_doors,
    shoal_baby_pickup, shoal_baby_pickup_above, shoal_baby_pickup_dist, shoal_baby_pickup_loc,
    shoal_baby_put_next, shoal_baby_put_next_local, shoal_baby_synth, shoal_baby_synth_loc,
    shoal_baby_synth_seq, shoal_baby_unblock_pickup, shoal_baby_unlock, shoal_baby_unlock_local,
    shoal_baby_unlock_pickup, shoal_baby_unlock_to_unlock;

#endif  // SHOAL_ENVS_BABYAI_LEVELS_H_
