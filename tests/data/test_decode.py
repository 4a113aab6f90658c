import io
import zipfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from leakworth.data import frames, image_files
from leakworth.data.decode import decode_images
from leakworth.data.image_files import ImageFile, open_images
from leakworth.errors import InputError


def decode_named(names, sources, cache):
    with open_images(sources, names) as files:
        decode_images(files, 32, 2, cache)


def decoded(*contents):
    return decode_images([ImageFile(Path(), "a", len(each), partial(io.BytesIO, each)) for each in contents], 32, 1)


def encoded(image, kind="PNG", **options):
    content = io.BytesIO()
    image.save(content, kind, **options)
    return content.getvalue()


def flat(mode, colour):
    return Image.new(mode, (40, 30), colour)


@pytest.mark.parametrize(
    ("content", "colour"),
    [
        (encoded(flat("L", 90)), (90, 90, 90)),
        (encoded(flat("1", 1)), (255, 255, 255)),
        (encoded(flat("RGB", (200, 10, 30)).quantize()), (200, 10, 30)),
        (encoded(flat("RGB", (200, 10, 30)).quantize(), transparency=0), (255, 255, 255)),
        (encoded(flat("RGBA", (0, 100, 0, 51))), (204, 224, 204)),
        (encoded(flat("LA", (0, 0))), (255, 255, 255)),
        (encoded(flat("I;16", 100 * 257)), (100, 100, 100)),
        (encoded(flat("I;16B", 100 * 257), "TIFF"), (100, 100, 100)),
        (encoded(flat("CMYK", (255, 0, 0, 0)), "TIFF"), (0, 255, 255)),
    ],
    ids=["grey", "bilevel", "palette", "clear palette", "rgba", "clear grey", "16-bit", "big-endian", "cmyk"],
)
def test_every_mode_comes_out_as_rgb(content, colour):
    np.testing.assert_array_equal(decoded(content)[0], np.full((32, 32, 3), colour))


def test_exif_rotation_is_applied():
    stored = np.zeros((400, 600), np.uint8)
    stored[:, :300] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned a quarter clockwise, so left becomes top
    pixels = decoded(encoded(Image.fromarray(stored), "JPEG", exif=exif))[0]
    assert pixels[:15].min() > 245
    assert pixels[17:].max() < 10


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize(("ending", "colours"), [(".png", 1), (".png", 3), (".tif", 1), (".tif", 3), (".ppm", 3)])
def test_16_bit_files_keep_their_levels_on_one_scale(bits, ending, colours):
    bright = np.random.default_rng(0).integers(2**bits, size=(32, 32, colours), dtype="u2")
    levels = np.stack([bright // 8, bright])
    pixels = decoded(*(cv2.imencode(ending, each[..., ::-1])[1].tobytes() for each in levels), encoded(flat("L", 90)))
    assert np.abs(pixels[:2] - 255 * (levels / (2**bits - 1))).max() <= 0.5
    assert (pixels[2] == 90).all()


def test_16_bit_colour_is_turned_upright_and_laid_over_white():
    levels = np.random.default_rng(0).integers(256, size=(32, 32, 4), dtype="u2") * 257
    levels[..., 3], levels[:9, :, 3] = 65535, 0
    exif = Image.Exif()
    exif[0x0112] = 6
    shallow = encoded(Image.fromarray((levels // 257).astype("u1")), exif=exif)
    deep = cv2.imencode(".png", levels[..., [2, 1, 0, 3]])[1].tobytes()
    header, turn = slice(33), slice(33, shallow.index(b"IDAT") - 4)
    np.testing.assert_array_equal(decoded(deep[header] + shallow[turn] + deep[header.stop :]), decoded(shallow))


@pytest.mark.parametrize("kind", ["TIFF", "PNG", "GIF"])
def test_a_stack_is_trained_on_by_its_first_frame_that_is_not_blank(kind):
    one, other = (
        Image.fromarray(each) for each in np.random.default_rng(0).integers(256, size=(2, 32, 32), dtype="u1")
    )
    stacks = [
        encoded(first, kind, save_all=True, append_images=[one, other]) for first in (one, Image.new("L", one.size))
    ]
    assert (decoded(*stacks) == np.asarray(one)[..., None]).all()


@pytest.mark.parametrize("limit", ["MAX_FRAMES", "MAX_PIXELS_IN_ALL"])
def test_a_stack_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(frames, limit, 1)
    with pytest.raises(InputError, match=r"2 frames.*limit"):
        decoded(encoded(flat("L", 0), "TIFF", save_all=True, append_images=[flat("L", 1)]))


@pytest.fixture
def sources(tmp_path):
    folder = tmp_path / "folder"
    (folder / "deep").mkdir(parents=True)
    (folder / "deep" / "A.PNG").write_bytes(encoded(flat("L", 1)))
    (folder / "twin.png").write_bytes(encoded(flat("L", 2)))
    with zipfile.ZipFile(tmp_path / "part.zip", "w") as archive:
        archive.writestr("x/b.1.png", encoded(flat("L", 3)))
        archive.writestr("__MACOSX/x/b.1.png", b"clutter")
        archive.writestr("x/twin.png", encoded(flat("L", 4)))
        archive.writestr("x/cut.jpg", encoded(Image.effect_noise((99, 99), 50), "JPEG")[:2000])
        archive.writestr("x/text.jpg", b"no image")
    return [folder, tmp_path / "part.zip"]


def test_images_are_found_by_name_in_the_order_of_the_rows(sources, tmp_path):
    decode_named(["b.1", "a", "x\\twin.png", "folder/twin", "b.1"], sources, tmp_path / "cache.npy")
    assert np.load(tmp_path / "cache.npy").mean((1, 2, 3)).tolist() == [3, 1, 4, 2, 3]


def test_all_problems_are_listed_together(sources, tmp_path):
    message = r"(?s)5 of 6.*2 missing: gone, lost.*1 ambiguous: twin.*2 unreadable.*cut.jpg.*text.jpg"
    with pytest.raises(InputError, match=message):
        decode_named(["a", "gone", "twin", "cut", "text", "lost"], sources, tmp_path / "cache.npy")


@pytest.mark.parametrize(("module", "limit"), [(frames, "MAX_PIXELS"), (image_files, "MAX_FILE_BYTES")])
def test_an_image_past_a_limit_is_refused(sources, tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 10)
    with pytest.raises(InputError, match="limit"):
        decode_named(["b.1"], sources, tmp_path / "cache.npy")
