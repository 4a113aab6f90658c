"""Downloads with no digest, from a server that each test scripts reply by reply."""

import gzip
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from leakworth.errors import DataNotFoundError
from leakworth.settings.sources import Source
from leakworth.stages import download
from leakworth.stages.fetch import fetch

OLD, NEW = (random.Random(seed).randbytes(1000) for seed in (0, 1))
NOW, EARLIER = "Wed, 21 Oct 2015 07:28:00 GMT", "Tue, 20 Oct 2015 07:28:00 GMT"
FIRST, SECOND = {"ETag": '"1"'}, {"ETag": '"2"'}


class Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.headers["Range"], self.headers["If-Range"]))
        status, body, headers = self.server.replies.pop(0)
        self.send_response_only(status)
        for name, value in ({"Date": NOW, "Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


def cut(content, headers):
    return 200, content[:400], headers | {"Content-Length": len(content)}


def piece(content, start, end, headers, total=1000):
    return 206, content[start:end], headers | {"Content-Range": f"bytes {start}-{end - 1}/{total}"}


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    server = HTTPServer(("127.0.0.1", 0), Scripted)
    server.asked, server.pauses = [], []
    monkeypatch.setattr(download.time, "sleep", server.pauses.append)
    source = Source(source=f"http://127.0.0.1:{server.server_port}/a.bin")

    def fetched(*replies):
        server.replies = list(replies)
        fetch(source)
        assert (list(source.path.parent.iterdir()), server.replies) == ([source.path], [])
        return source.path.read_bytes()

    server.fetched = fetched
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("headers", [FIRST, {"Last-Modified": EARLIER}, FIRST | {"Last-Modified": EARLIER}])
def test_a_resumption_names_its_version_in_a_later_run_too(server, headers):
    with pytest.raises(DataNotFoundError):
        server.fetched(cut(OLD, headers), (403, b"", {}))
    assert server.fetched(piece(OLD, 400, 1000, headers)) == OLD
    assert server.asked[1:] == [("bytes=400-", headers.get("ETag", EARLIER))] * 2


@pytest.mark.parametrize(
    "headers", [{}, {"ETag": 'W/"1"'}, {"ETag": 'W/"1"', "Last-Modified": EARLIER}, {"Last-Modified": NOW}]
)
def test_without_a_strong_validator_it_starts_again(server, headers):
    assert server.fetched(cut(OLD, headers), (200, NEW, headers)) == NEW
    assert server.asked == [(None, None)] * 2


def test_a_new_version_replaces_the_part(server):
    assert server.fetched(cut(OLD, FIRST), cut(NEW, SECOND), piece(NEW, 400, 1000, SECOND)) == NEW
    assert server.asked[-1] == ("bytes=400-", '"2"')


@pytest.mark.parametrize(
    "reply",
    [
        piece(NEW, 400, 1000, SECOND),
        piece(NEW, 400, 900, {}, total=900),
        piece(OLD, 300, 1000, FIRST),
        (206, OLD[400:], FIRST),
        (416, b"", {"Content-Range": "bytes */300"}),
    ],
    ids=["another tag", "another length", "misplaced", "no range", "shrunk"],
)
def test_a_range_that_does_not_belong_is_not_joined(server, reply):
    assert server.fetched(cut(OLD, FIRST), reply, (200, NEW, SECOND)) == NEW
    assert server.asked[-1] == (None, None)


@pytest.mark.parametrize(("first", "total"), [(cut(OLD, FIRST), "*"), (piece(OLD, 0, 400, FIRST), 1000)])
def test_a_short_range_is_not_the_end(server, first, total):
    pieces = [piece(OLD, start, start + 50, FIRST, total) for start in range(400, 1000, 50)]
    assert server.fetched(first, *pieces) == OLD
    assert len(server.pauses) <= 1


def test_a_server_that_never_sends_the_rest_is_given_up_on(server):
    with pytest.raises(DataNotFoundError, match="only a part"):
        server.fetched(*[piece(OLD, 0, 400, {})] * 9)


def test_a_compressed_reply_is_not_resumed(server):
    headers = FIRST | {"Content-Encoding": "gzip"}
    assert server.fetched(cut(gzip.compress(OLD), headers), (200, gzip.compress(OLD), headers)) == OLD
    assert server.asked[-1] == (None, None)


@pytest.mark.parametrize(
    ("asked", "pause"),
    [
        ("90", 90),
        ("Wed, 21 Oct 2015 07:29:30 GMT", 90),
        ("Wednesday, 21-Oct-15 07:29:30 GMT", 90),
        ("Wed Oct 21 07:29:30 2015", 90),
        (EARLIER, download.PAUSES[0]),
        ("soon", download.PAUSES[0]),
    ],
)
def test_retry_after_is_waited_for(server, asked, pause):
    assert server.fetched((503, b"", {"Retry-After": asked}), (200, OLD, {})) == OLD
    assert server.pauses == [pause]


def test_a_long_wait_is_left_to_the_user(server):
    with pytest.raises(DataNotFoundError, match=r"429.*wait of 60 minutes"):
        server.fetched((429, b"", {"Retry-After": "Wed, 21 Oct 2015 08:28:00 GMT"}))
