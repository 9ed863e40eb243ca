// The rules of the games whose scoring is more than their traits.

#ifndef SHOAL_ENVS_ATARI_GAMES_RULES_H_
#define SHOAL_ENVS_ATARI_GAMES_RULES_H_

#include "envs/atari/games/games.h"

atari_rules shoal_judge_adventure, shoal_judge_alien, shoal_judge_atlantis, shoal_judge_backgammon,
    shoal_judge_battle_zone, shoal_judge_beam_rider, shoal_judge_blackjack, shoal_judge_boxing,
    shoal_judge_breakout, shoal_judge_casino, shoal_judge_centipede, shoal_judge_chopper_command,
    shoal_judge_crazy_climber, shoal_judge_darkchambers, shoal_judge_defender,
    shoal_judge_demon_attack, shoal_judge_double_dunk, shoal_judge_enduro, shoal_judge_entombed,
    shoal_judge_et, shoal_judge_freeway, shoal_judge_gopher, shoal_judge_gravitar,
    shoal_judge_hangman, shoal_judge_haunted_house, shoal_judge_ice_hockey,
    shoal_judge_journey_escape, shoal_judge_klax, shoal_judge_miniature_golf, shoal_judge_othello,
    shoal_judge_phoenix, shoal_judge_pitfall, shoal_judge_pong, shoal_judge_qbert,
    shoal_judge_riverraid, shoal_judge_road_runner, shoal_judge_robotank, shoal_judge_skiing,
    shoal_judge_star_gunner, shoal_judge_superman, shoal_judge_surround, shoal_judge_tennis,
    shoal_judge_tetris, shoal_judge_tic_tac_toe_3d, shoal_judge_time_pilot, shoal_judge_trondead,
    shoal_judge_turmoil, shoal_judge_video_checkers, shoal_judge_video_chess,
    shoal_judge_video_cube, shoal_judge_video_pinball, shoal_judge_wizard_of_wor,
    shoal_judge_word_zapper;

#endif  // SHOAL_ENVS_ATARI_GAMES_RULES_H_
