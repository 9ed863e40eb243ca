// Atari's cases for the fuzzers and the digests.

#include "envs/cases.h"

#include "check.h"

// Writes a test ROM. Every frame reads the timer and a collision register, paints, and may jump
// through a pointer in RAM, so that arbitrary state runs arbitrary code.
static void write_rom(FILE* file) {
  static const uint8_t code[] = {0xA9, 0x02, 0x85, 0x00, 0x85, 0x02, 0x85, 0x02, 0xA9, 0x00,
                                 0x85, 0x00, 0xA2, 0x60, 0xB5, 0x80, 0x95, 0x06, 0x45, 0x07,
                                 0x6D, 0x84, 0x02, 0x85, 0x02, 0xCA, 0xD0, 0xF2, 0xA5, 0x82,
                                 0xC9, 0x5A, 0xD0, 0xDE, 0x6C, 0x80, 0x00};
  uint8_t rom[4096] = {[0xFFD] = 0xF0};
  memcpy(rom, code, sizeof code);
  CHECK(fwrite(rom, sizeof rom, 1, file) == 1);
}

static const test_case fuzzed[] = {
    {"ALE/Tetris-v5", {{"_any_rom", 1}}},
    {"Tetris-v5", {{"_any_rom", 1}, {"episodic_life", 1}}},
    {"Tetris-v5", {{"_any_rom", 1}, {"preset", .text = "gymnasium"}}},
    {"Tetris-v5", {{"_any_rom", 1}, {"preset", .text = "ale"}}},
    {"Tetris-v5", {{"_any_rom", 1}, {"preset", .text = "sb3"}, {"n_stack", 4}}},
    {NULL}};

// On x86-64 these run through the translator, and elsewhere through the interpreter.
static const test_case digested[] = {
    {"ALE/Asteroids-v5", .label = "plain", .file = "asteroids.bin"},
    {"ALE/Breakout-v5", {{"continuous", 1}}, "continuous", .file = "breakout.bin"},
    {"ALE/ElevatorAction-v5", .label = "plain", .file = "elevator_action.bin"},
    {"ALE/Enduro-v5", {{"obs_type", .text = "grayscale"}}, "grey", .file = "enduro.bin"},
    {"ALE/MontezumaRevenge-v5", .label = "plain", .file = "montezuma_revenge.bin"},
    {"ALE/Pitfall2-v5", .label = "plain", .file = "pitfall2.bin"},
    {"ALE/Robotank-v5", {{"obs_type", .text = "ram"}}, "RAM", .file = "robotank.bin"},
    {"ALE/Skiing-v5", .label = "plain", .file = "skiing.bin"},
    {"BeamRider-v5", {{"use_inter_area_resize", 0}}, "bilinear", .file = "beam_rider.bin"},
    {"MsPacman-v5", {{"gray_scale", 0}, {"img_width", 61}}, "colour", .file = "ms_pacman.bin"},
    {"Pong-v5", .label = "EnvPool's", .file = "pong.bin"},
    {"Breakout-v5", {{"episodic_life", 1}, {"reward_clip", 1}}, "lives", .file = "breakout.bin"},
    {"Qbert-v5",
     {{"preset", .text = "gymnasium"}, {"scale_obs", 1}},
     "scaled",
     .file = "qbert.bin"},
    {"Seaquest-v5", {{"preset", .text = "gymnasium"}}, "Gymnasium's", .file = "seaquest.bin"},
    {"SpaceInvaders-v5", {{"preset", .text = "ale"}}, "ALE's", .file = "space_invaders.bin"},
    {"Boxing-v5",
     {{"preset", .text = "ale"}, {"continuous", 1}},
     "continuous",
     .file = "boxing.bin"},
    {"Assault-v5", {{"preset", .text = "sb3"}, {"n_stack", 4}}, "SB3's", .file = "assault.bin"},
    {NULL}};

const family_cases atari_cases = {"atari", fuzzed, digested, "rom", write_rom, .is_costly = true};
