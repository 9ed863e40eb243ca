// The Atari ids, and the presets that each takes. Every game has two v5 ids, EnvPool's and
// ale-py's. The games that OpenAI Gym had also have ale-py's two v4 ids.

#include <string.h>

#include "envs/atari/games/games.h"
#include "envs/atari/protocols/protocols.h"
#include "envs/family.h"

enum { ENVPOOL_ATARI_STEPS = 27000 };

static const shoal_preset atari_presets[] = {{"envpool", &shoal_atari_envpool, ENVPOOL_ATARI_STEPS},
                                             {"gymnasium", &shoal_atari_gymnasium},
                                             {"ale", &shoal_atari_vector},
                                             {"sb3", &shoal_atari_sb3},
                                             {NULL}};

// clang-format off
#define V4_GAMES(X)                                                                            \
  X(adventure, Adventure) X(air_raid, AirRaid) X(alien, Alien) X(amidar, Amidar)               \
  X(assault, Assault) X(asterix, Asterix) X(asteroids, Asteroids) X(atlantis, Atlantis)        \
  X(bank_heist, BankHeist) X(battle_zone, BattleZone) X(beam_rider, BeamRider)                 \
  X(berzerk, Berzerk) X(bowling, Bowling) X(boxing, Boxing) X(breakout, Breakout)              \
  X(carnival, Carnival) X(centipede, Centipede) X(chopper_command, ChopperCommand)             \
  X(crazy_climber, CrazyClimber) X(defender, Defender) X(demon_attack, DemonAttack)            \
  X(double_dunk, DoubleDunk) X(elevator_action, ElevatorAction) X(enduro, Enduro)              \
  X(fishing_derby, FishingDerby) X(freeway, Freeway) X(frostbite, Frostbite) X(gopher, Gopher) \
  X(gravitar, Gravitar) X(hero, Hero) X(ice_hockey, IceHockey) X(jamesbond, Jamesbond)         \
  X(journey_escape, JourneyEscape) X(kangaroo, Kangaroo) X(krull, Krull)                       \
  X(kung_fu_master, KungFuMaster) X(montezuma_revenge, MontezumaRevenge)                       \
  X(ms_pacman, MsPacman) X(name_this_game, NameThisGame) X(phoenix, Phoenix)                   \
  X(pitfall, Pitfall) X(pong, Pong) X(pooyan, Pooyan) X(private_eye, PrivateEye)               \
  X(qbert, Qbert) X(riverraid, Riverraid) X(road_runner, RoadRunner) X(robotank, Robotank)     \
  X(seaquest, Seaquest) X(skiing, Skiing) X(solaris, Solaris) X(space_invaders, SpaceInvaders) \
  X(star_gunner, StarGunner) X(tennis, Tennis) X(time_pilot, TimePilot)                        \
  X(tutankham, Tutankham) X(up_n_down, UpNDown) X(venture, Venture)                            \
  X(video_pinball, VideoPinball) X(wizard_of_wor, WizardOfWor) X(yars_revenge, YarsRevenge)    \
  X(zaxxon, Zaxxon)

// A preset has a frame skip of its own, so it takes only the game and the stickiness.
#define V4_ID(rom, id, ...)                                                               \
  {{id, "atari", 0, NAN}, {&shoal_atari_plain}, atari_presets,                            \
   {{"_game", .text = #rom}, {"repeat_action_probability", 0}, {"frameskip", __VA_ARGS__}}, \
   .num_hidden_from_presets = 1},
#define V4_IDS(rom, name) V4_ID(rom, #name "-v4", 2, 5, true) V4_ID(rom, #name "NoFrameskip-v4", 1)
// clang-format on

static const shoal_catalog_entry v4_ids[] = {V4_GAMES(V4_IDS){{NULL}}};

static shoal_catalog_entry v5_entry(const atari_game_spec* spec, const char* id,
                                    const shoal_env* env, int32_t max_episode_steps) {
  return (shoal_catalog_entry){
      {id, "atari", max_episode_steps, NAN}, {env}, atari_presets, {{"_game", .text = spec->rom}}};
}

SHOAL_FAMILY(atari) {
  enum { NUM_V5_IDS = 2 * ATARI_NUM_GAMES };
  static shoal_catalog_entry ids[NUM_V5_IDS + sizeof v4_ids / sizeof *v4_ids];
  for (size_t i = 0; i < ATARI_NUM_GAMES; i++) {
    const atari_game_spec* spec = shoal_game_spec_at(i);
    ids[2 * i] = v5_entry(spec, spec->envpool_id, &shoal_atari_envpool, ENVPOOL_ATARI_STEPS);
    ids[2 * i + 1] = v5_entry(spec, spec->ale_id, &shoal_atari_plain, 0);
  }
  memcpy(ids + NUM_V5_IDS, v4_ids, sizeof v4_ids);
  return ids;
}
