import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from leakworth.data import decode, image_files
from leakworth.data.decode import decode_image, decode_images
from leakworth.data.image_files import open_images
from leakworth.errors import InputError


def decode_named(names, sources, cache):
    with open_images(sources, names) as files:
        decode_images(files, 32, 2, cache)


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
    np.testing.assert_array_equal(decode_image(content, 32), np.full((32, 32, 3), colour))


def test_exif_rotation_is_applied():
    stored = np.zeros((400, 600), np.uint8)
    stored[:, :300] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned a quarter clockwise, so left becomes top
    pixels = decode_image(encoded(Image.fromarray(stored), "JPEG", exif=exif), 32)
    assert pixels[:15].min() > 245
    assert pixels[17:].max() < 10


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


@pytest.mark.parametrize(("module", "limit"), [(decode, "MAX_PIXELS"), (image_files, "MAX_FILE_BYTES")])
def test_an_image_past_a_limit_is_refused(sources, tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 10)
    with pytest.raises(InputError, match="limit"):
        decode_named(["b.1"], sources, tmp_path / "cache.npy")
