// The scoring functions of the games that traits alone cannot describe.

#ifndef SHOAL_ENVS_ATARI_GAMES_RULES_H_
#define SHOAL_ENVS_ATARI_GAMES_RULES_H_

#include "envs/atari/games/games.h"

atari_rules shoal_rules_adventure, shoal_rules_alien, shoal_rules_atlantis, shoal_rules_backgammon,
    shoal_rules_battle_zone, shoal_rules_beam_rider, shoal_rules_blackjack, shoal_rules_boxing,
    shoal_rules_breakout, shoal_rules_casino, shoal_rules_centipede, shoal_rules_chopper_command,
    shoal_rules_crazy_climber, shoal_rules_darkchambers, shoal_rules_defender,
    shoal_rules_demon_attack, shoal_rules_double_dunk, shoal_rules_enduro, shoal_rules_entombed,
    shoal_rules_et, shoal_rules_freeway, shoal_rules_gopher, shoal_rules_gravitar,
    shoal_rules_hangman, shoal_rules_haunted_house, shoal_rules_ice_hockey,
    shoal_rules_journey_escape, shoal_rules_klax, shoal_rules_miniature_golf, shoal_rules_othello,
    shoal_rules_phoenix, shoal_rules_pitfall, shoal_rules_pong, shoal_rules_qbert,
    shoal_rules_riverraid, shoal_rules_road_runner, shoal_rules_robotank, shoal_rules_skiing,
    shoal_rules_star_gunner, shoal_rules_superman, shoal_rules_surround, shoal_rules_tennis,
    shoal_rules_tetris, shoal_rules_tic_tac_toe_3d, shoal_rules_time_pilot, shoal_rules_trondead,
    shoal_rules_turmoil, shoal_rules_video_checkers, shoal_rules_video_chess,
    shoal_rules_video_cube, shoal_rules_video_pinball, shoal_rules_wizard_of_wor,
    shoal_rules_word_zapper;

#endif  // SHOAL_ENVS_ATARI_GAMES_RULES_H_
