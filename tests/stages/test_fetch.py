import hashlib
import random

import pytest

from leakworth.errors import DataNotFoundError, DigestMismatchError
from leakworth.settings.sources import Source
from leakworth.stages import download
from leakworth.stages.fetch import fetch

CONTENT = random.Random(0).randbytes(400_000)
MD5, SHA256 = hashlib.md5(CONTENT).hexdigest(), hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def source(dataverse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(download, "PAUSES", (0, 0, 0, 0))
    dataverse.files["7"] = CONTENT
    source = Source(source=dataverse.url + "7", md5=MD5.upper(), name="data.bin")
    source.path.parent.mkdir(parents=True)
    return source


@pytest.mark.parametrize("faults", [[], ["cut"], ["cut"] * 6, ["cut", "ignore range"], [503, 429, "cut", 500]])
def test_a_download_survives_a_poor_server(source, dataverse, faults):
    dataverse.faults += faults
    assert fetch(source).sha256 == SHA256
    assert [path.read_bytes() for path in source.path.parent.iterdir()] == [CONTENT]
    assert len(dataverse.requests) == len(faults) + ("ignore range" not in faults)


def test_a_cut_download_resumes_where_it_stopped(source, dataverse):
    dataverse.faults.append("cut")
    fetch(source)
    assert dataverse.requests == [("7", None), ("7", "bytes=200000-")]


@pytest.mark.parametrize("length", [1000, len(CONTENT), len(CONTENT) + 1])
def test_a_bad_part_gets_one_clean_retry(source, dataverse, length):
    source.path.with_name("data.bin.part").write_bytes(b"x" * length)
    assert fetch(source).sha256 == SHA256
    assert dataverse.requests == [("7", f"bytes={length}-"), ("7", None)]


def test_a_wrong_file_never_gets_the_final_name(source, dataverse):
    dataverse.files["7"] = b"something else"
    with pytest.raises(DigestMismatchError, match=MD5):
        fetch(source)
    assert not list(source.path.parent.iterdir())
    assert len(dataverse.requests) == 1


@pytest.mark.parametrize(("status", "attempts"), [(404, 1), (403, 1), (503, 5)])
def test_only_passing_failures_are_retried(source, dataverse, status, attempts):
    dataverse.faults += [status] * 10
    with pytest.raises(DataNotFoundError, match=f"(?s){status}.*save it as resources/downloads/data.bin"):
        fetch(source)
    assert len(dataverse.requests) == attempts


def test_a_file_put_in_place_is_verified_and_never_touched(source, dataverse):
    source.path.write_bytes(b"mine")
    with pytest.raises(DigestMismatchError, match="left as it is"):
        fetch(source)
    assert source.path.read_bytes() == b"mine"
    source.path.write_bytes(CONTENT)
    assert fetch(source).sha256 == SHA256
    assert not dataverse.requests


def test_a_receipt_fetches_a_lost_file_again_and_refuses_a_changed_one(source, dataverse):
    receipt = fetch(Source(source=source.source))
    receipt.source.path.unlink()
    assert receipt.redeem().read_bytes() == CONTENT
    receipt.source.path.write_bytes(b"changed")
    with pytest.raises(DigestMismatchError, match="has changed"):
        receipt.redeem()


def test_a_local_file_is_verified_by_sha256(tmp_path):
    path = tmp_path / "data.bin"
    with pytest.raises(DataNotFoundError, match="does not exist"):
        fetch(Source(source=str(path)))
    path.write_bytes(CONTENT)
    assert fetch(Source(source=str(path), sha256=SHA256)).sha256 == SHA256
    with pytest.raises(DigestMismatchError):
        fetch(Source(source=str(path), sha256="0" * 64))


def test_messages_leave_out_a_urls_secrets():
    assert Source(source="https://me:word@example.org/a.csv?token=1").shown == "https://example.org/a.csv"
