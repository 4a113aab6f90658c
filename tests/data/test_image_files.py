import gzip
import io
import itertools
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from leakworth.data.digests import path_digest
from leakworth.data.folders import files_under
from leakworth.data.image_files import open_images
from leakworth.errors import InputError
from leakworth.stages.staleness import data_fingerprint

DICOM, HEIC = bytes(128) + b"DICM" + bytes(99), b"\0\0\0\x18ftypheic" + bytes(99)


def picture(seed):
    content = io.BytesIO()
    Image.fromarray(np.random.default_rng(seed).integers(256, size=(40, 40), dtype="u1")).save(content, "PNG")
    return content.getvalue()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def write(folder, files):
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content)


CLEAN = {f"{part}/cat/{at}.png": picture(at) for at, part in enumerate(["train", "train", "test"])}


@pytest.fixture(params=["set", "set.zip"])
def source(request, tmp_path):
    def make(files):
        path = tmp_path / request.param
        path.write_bytes(zipped(files)) if path.suffix else write(path, files)
        return request.param

    return make


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.dcm", DICOM, "convert"),
        ("IM0001", DICOM, "convert"),
        ("1.2.840.7", DICOM, "convert"),
        ("a.HEIC", HEIC, "convert"),
        ("a.svg", b"<svg/>", "convert"),
        ("a.nii.gz", gzip.compress(bytes(400)), "unpack"),
        ("more.zip", zipped({"a.png": picture(0)}), "unpack"),
        ("more.zip", zipped({"deeper.zip": zipped({"a.png": picture(0)})}), "unpack"),
        ("more.tar.gz", gzip.compress(bytes(1024)), "unpack"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_image_that_is_not_read_is_counted_and_named(leakworth, source, name, content, advice):
    printed = leakworth("duplicates", source(CLEAN | {f"test/cat/{name}": content}), expect=2)
    assert all(words in printed for words in ("1 of 4 images", name, advice))


def test_files_that_are_no_images_are_named_and_stop_nothing(leakworth, source):
    strays = {"model.h5": b"\x89HDF\r\n\x1a\n", "code.zip": zipped({"a.py": b""}), "y.csv.gz": b"", "BMI.txt": b"BMI,y"}
    printed = " ".join(leakworth("duplicates", source(CLEAN | strays)).split())
    assert all(words in printed for words in ("3 images", "4 not read", *strays))


def test_an_image_is_known_by_its_content_too(leakworth, source):
    assert "different parts" in leakworth("duplicates", source(CLEAN | {"test/cat/copy": picture(0)}), expect=1)


def test_a_name_means_the_file_so_named_or_else_the_one_that_can_be_read(tmp_path):
    write(tmp_path, {"a.dcm": DICOM, "a.png": picture(0), "b": DICOM, "b.png": picture(0)})
    with open_images([tmp_path], ["a", "a.dcm", "b"]) as files:
        assert [file.name for file in files] == ["a.png", "a.dcm", "b"]


def test_a_link_in_a_zip_is_named(leakworth):
    link = zipfile.ZipInfo("test/dog")
    link.external_attr = 0o120777 << 16
    Path("set.zip").write_bytes(zipped(CLEAN | {link: b"../train/cat"}))
    assert "test/dog (a symbolic link" in leakworth("duplicates", "set.zip", expect=2)


def test_a_folder_behind_a_link_is_searched_and_a_broken_link_is_named(leakworth, tmp_path):
    write("set", CLEAN)
    Path("set/train/cat/up").symlink_to("../..")
    leakworth("duplicates", "set")
    Path("set/test/dog").symlink_to("../../elsewhere")
    assert "set/test/dog" in leakworth("duplicates", "set", expect=2)
    write("elsewhere", {"copy.png": picture(0)})
    assert "different parts" in leakworth("duplicates", "set", expect=1)


def test_digests_see_behind_links(tmp_path):
    write(tmp_path, {"set/a": b"a", "elsewhere/b": b"b", "plain/a": b"a", "plain/link/b": b"b"})
    (tmp_path / "set/link").symlink_to("../elsewhere")
    assert data_fingerprint(tmp_path / "set", tmp_path / "memory") == path_digest(tmp_path / "plain")
    write(tmp_path, {"elsewhere/b": b"changed"})
    assert data_fingerprint(tmp_path / "set", tmp_path / "memory") != path_digest(tmp_path / "plain")


def test_a_maze_of_folders_is_refused(tmp_path):
    for one, other in itertools.permutations("abcdefghijkl", 2):
        (tmp_path / "maze" / one).mkdir(parents=True, exist_ok=True)
        (tmp_path / "maze" / one / other).symlink_to(f"../{other}")
    with pytest.raises(InputError, match="100 ways"):
        files_under(tmp_path / "maze")
    tmp_path.joinpath(*"d" * 70).mkdir(parents=True)
    with pytest.raises(InputError, match="64 levels"):
        files_under(tmp_path / "d")


@pytest.mark.parametrize("asked", ["NFC", "NFD"])
@pytest.mark.parametrize(("stored", "encoding"), [("NFC", "utf-8"), ("NFD", "utf-8"), ("NFC", "cp437")])
def test_accented_names_are_found_in_a_zip_without_the_flag(tmp_path, asked, stored, encoding):
    raw = unicodedata.normalize(stored, "Été/señor.png").encode(encoding)
    stand_in = b"x" * len(raw)  # zipfile sets the flag for any name that is not ASCII
    (tmp_path / "a.zip").write_bytes(zipped({stand_in.decode(): picture(0)}).replace(stand_in, raw))
    names = [unicodedata.normalize(asked, name) for name in ("señor", "Été/señor.png", "ÉTÉ/SEÑOR")]
    with open_images([tmp_path / "a.zip"], names) as files:
        assert [file.read() for file in files] == [picture(0)] * 3
