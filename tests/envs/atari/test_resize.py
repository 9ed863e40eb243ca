"""Image resizing compared with OpenCV's, on screens of noise that a test ROM paints."""

import cv2
import numpy as np
import pytest

import shoal
from envs.atari import roms
from support import assert_same

# The sizes cover whole factors, halving, one axis or both enlarged, and the smallest and largest
SIZES = [(84, 84), (210, 160), (105, 80), (70, 40), (42, 160), (105, 32), (1, 1), (1024, 1024)]
SIZES += [(84, 200), (224, 224), (420, 320), (211, 100), (209, 159), (60, 64), (3, 1024)]
SIZES += [tuple(size) for size in np.random.default_rng(0).integers(1, 230, (30, 2)).tolist()]


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    random = np.random.default_rng(1)
    code = [0xA9, 0x02, 0x85, 0x00, *roms.wait_lines(3), 0x86, 0x00, 0x86, roms.GAME_OVER]
    code += [0xA2, 15]
    loop = len(code)
    for _ in range(180):  # mixes a byte of RAM into the colours and the playfield
        register = random.choice([0x08, 0x09, 0x09, 0x0D, 0x0E, 0x0F])
        code += [0x65, 0x80, 0x85, register]
    code += [0x85, 0x80, 0xCA, 0xF0, 3, 0x4C, loop, 0xF0, *roms.wait_lines(40), 0x4C, 0x00, 0xF0]
    path = tmp_path_factory.mktemp("noise") / "noise.bin"
    path.write_bytes(bytes(code).ljust(0xFFC) + b"\x00\xf0\x00\xf0")
    return {"rom": path, "_any_rom": True}


@pytest.mark.parametrize("isa", ["baseline", None])
@pytest.mark.parametrize("by_area", [True, False])
def test_every_size_has_opencvs_bytes(noise, by_area, isa, monkeypatch):
    if isa:
        monkeypatch.setenv("SHOAL_ISA", isa)
    way = cv2.INTER_AREA if by_area else cv2.INTER_LINEAR
    for height, width in SIZES:
        size = {"img_height": height, "img_width": width, "use_inter_area_resize": by_area}
        envs = shoal.make(
            "Tetris-v5", render_mode="rgb_array", gray_scale=False, stack_num=1, **size, **noise
        )
        obs, _ = envs.reset(seed=height)
        screen = envs.render()[0][:210]
        assert len(np.unique(screen)) > 50
        expected = cv2.resize(screen, (width, height), interpolation=way)
        assert_same(obs[0], expected.transpose(2, 0, 1), path=f"{height} by {width}")
