"""Generates test ROMs that access the chips at random, with values from RAM that tests set."""

import re

import numpy as np

WSYNC, HMOVE, CXCLR = 0x02, 0x2A, 0x2C
INPUTS, OUTPUTS = range(0x80, 0xC0), range(0xC0, 0xF0)
GAME_OVER = 0xF3  # ALE takes the ROM for Tetris, which ends when this byte is negative
JAMS = {0x02, 0x12, 0x22, 0x32, 0x42, 0x52, 0x62, 0x72, 0x92, 0xB2, 0xD2, 0xF2}
JUMPS = {0x00, 0x20, 0x40, 0x60, 0x4C, 0x6C}

# Byte patterns from which ALE detects other bank-switching schemes. No test ROM may have one.
SIGNATURES = re.compile(
    rb"\x85\x3F|\x85\x3E\xA9|\x8D\x40\x02|\x9D\xFF\xF3|\x99\x00\xF4|\x8D\xE0[\x1F\x5F]"
    rb"|[\x8D\xAD][\xE9\xED]\xFF|\xAD\xF3\xBF"
)


def length_of(opcode):
    column = opcode & 0x1F
    if opcode == 0x20 or column & 0x0C == 0x0C or column in (0x19, 0x1B):
        return 3
    is_bare = column & 0x0D == 0x08 or opcode in JAMS or opcode in (0x00, 0x40, 0x60)
    return 1 if is_bare else 2


def wait_lines(count):
    return [0xA2, count, 0x85, WSYNC, 0xCA, 0xD0, 0xFB]


def delay(cycles):
    return [0x24, 0x80] * (cycles % 2) + [0xEA] * (cycles // 2 - cycles % 2) if cycles > 1 else []


def video_access(random):
    """Return code that writes or reads the TIA, perhaps at a time that ALE treats specially."""
    load = [0xA5, random.choice(INPUTS)]
    kind = random.random()
    if kind < 0.08:
        output = random.choice(OUTPUTS)
        return [0xA5, random.integers(16), 0x45, output, 0x85, output, 0x85, CXCLR]
    if kind < 0.16:
        return [0x85, WSYNC, *delay(random.choice([0, 0, 0, *range(2, 76)])), 0x85, HMOVE]
    if kind < 0.18:
        gap = random.choice([0, 3, 4, 15, 17])
        return [0x85, WSYNC, 0x85, HMOVE, *delay(gap), 0x85, random.integers(0x12, 0x15)]
    if kind < 0.19:  # the HMOVE timing that draws a starfield
        return [0xA9, 0x70, 0x85, 0x22, 0x85, HMOVE, 0xA9, 0x60, *delay(16), 0x85, 0x22]
    if kind < 0.21:
        return [*load, 0x29, random.choice([0x80, 0x80, 0x82]), 0x85, 0x01]
    if kind < 0.25:
        return [*load, 0x85, random.choice([0x02, 0x02, 0x03, 0x2D])]
    return [*load, 0x85, random.integers(0x04, 0x2D), *delay(random.integers(12))]


def any_address(random):
    """Return a random address in any chip, in any of its mirrors."""
    bases = [0x0000, 0x0080, 0x0080, 0x0080, 0x0180, 0x0280, 0x0294, 0x1000, 0x1080, 0x1F80]
    base = random.choice([*bases, random.integers(0x1000, 0x2000)])
    return int(base + random.integers(0x80) + (random.integers(8) << 13)) & 0xFFFF


def instruction(random):
    """Return an instruction that neither jumps nor jams, and often a store of its result."""
    opcode = int(random.choice(sorted(set(range(256)) - JAMS - JUMPS)))
    if random.random() < 0.4:  # these are most of a real program
        opcode = int(random.choice([0x69, 0x75, 0x81, 0x91, 0x95, 0x9D, 0xA1, 0xB1, 0xB5, 0xBD]))
    code = [opcode, *any_address(random).to_bytes(2, "little")][: length_of(opcode)]
    if opcode & 0x1F == 0x10:
        return [opcode, 2, 0xE6, random.choice(OUTPUTS)]
    output = random.choice(OUTPUTS)
    saves = [[0x85, output], [0x86, output], [0x84, output], [0x08, 0x68, 0x85, output], [0xD8]]
    return code + saves[random.integers(len(saves))] * (random.random() < 0.6)


def program(random, piece, size):
    """Return the code of one frame: VSYNC, a wait, random pieces, and another wait."""
    code = [0xA2, 0xFF, 0x9A, 0xA9, 0x02, 0x85, 0x00, *wait_lines(3), 0x86, 0x00]
    code += wait_lines(random.integers(1, 60))
    wanted = random.integers(size // 3, size - 100)
    while len(code) < wanted:
        code += piece(random)
    code += [0xA9, 0x00, 0x85, GAME_OVER]
    # some frames stop inside the picture, and some are long enough for PAL or for ALE's limit
    code += wait_lines(random.choice([1, 100, 200, 230, 255]))
    return code + [0x85, 0x00] * random.integers(2)


def stopping_program(random, size):
    """Return the code of a frame that ends mid-picture, with TIA accesses up to its end."""
    code = [0xA9, 0x00, 0x85, GAME_OVER, *wait_lines(random.integers(30, 60))]
    while len(code) < size // 4:
        code += video_access(random)
    code += [0xA9, 0x02, 0x85, 0x00, 0x85, WSYNC, 0x85, WSYNC]
    for _ in range(random.integers(8)):
        code += video_access(random)
    return [*code, 0xA9, 0x00, 0x85, 0x00]


def image(kind, seed):
    """Return a ROM. Its banks differ only in their data, so that any of them may be switched in."""
    random = np.random.default_rng(seed)
    banks = random.choice([1, 1, 2, 4]) if kind in ("cpu", "noise") else 1
    while True:
        rom = random.integers(256, size=(banks, 4096), dtype=np.uint8)
        if kind == "noise":  # make JAM opcodes rare, or the CPU would soon halt
            rom[np.isin(rom, list(JAMS)) & (random.random(rom.shape) < 0.995)] = 0x85
        else:
            piece = {"video": video_access, "cpu": instruction}.get(kind)
            code = program(random, piece, 3500) if piece else stopping_program(random, 3500)
            rom[:, 0x100 : 0x100 + len(code) + 3] = [*code, 0x4C, 0x00, 0xF1]
        if banks > 1 and random.random() < 0.5:
            rom[:, :0x100] = 0  # ALE then detects a cartridge with RAM
        rom[:, 0xFFC:0xFFE] = 0x00, 0xF1
        data = SIGNATURES.sub(lambda found: b"\xa5" * len(found[0]), rom.tobytes())
        if not SIGNATURES.search(data):
            return data


def write(folder, kind, seed):
    path = folder / "tetris.bin"
    path.write_bytes(image(kind, seed))
    return path
