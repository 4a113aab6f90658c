"""An HTTP download that retries and resumes."""

import sys
import time
from pathlib import Path

import requests
import urllib3
from tqdm import tqdm

from leakworth.errors import DataNotFoundError

PAUSES = (0.5, 1.0, 2.0, 4.0)  # seconds between attempts that gain no bytes
LONGEST_PAUSE = 60
TIMEOUT = (15, 120)  # seconds to connect, and between bytes
PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
# Dataverse refuses urllib's own User-Agent. Byte ranges only line up in an uncompressed reply.
HEADERS = {"User-Agent": "leakworth", "Accept-Encoding": "identity"}


class _PassingError(Exception):
    """A failure that another attempt may get past."""

    def __init__(self, reason: str, retry_after: str = "") -> None:
        super().__init__(reason)
        self.pause = min(int(retry_after), LONGEST_PAUSE) if retry_after.isdecimal() else 0


def download(url: str, part: Path) -> bool:
    """Complete the file `part` from `url`. Return whether it was pieced together from several replies."""
    part.parent.mkdir(parents=True, exist_ok=True)
    failures, most_bytes = 0, _size(part)
    while True:
        try:
            return _attempt(url, part)
        except _PassingError as error:
            if _size(part) > most_bytes:
                failures, most_bytes = 0, _size(part)
            if failures == len(PAUSES):
                raise DataNotFoundError(f"{error}, {failures + 1} times in a row") from None
            pause = max(PAUSES[failures], error.pause)
            print(f"{part.stem}: {error}; trying again in {pause:g} s", file=sys.stderr)
            time.sleep(pause)
            failures += 1


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _attempt(url: str, part: Path) -> bool:
    offset = _size(part)
    headers = HEADERS | ({"Range": f"bytes={offset}-"} if offset else {})
    try:
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as reply:
            return _receive(reply, part, offset)
    except requests.exceptions.SSLError:
        raise _PassingError("no secure connection could be made") from None
    except requests.Timeout:
        raise _PassingError("the server did not answer in time") from None
    except (requests.ConnectionError, urllib3.exceptions.HTTPError):
        raise _PassingError("the connection failed or was cut") from None
    except requests.RequestException as error:
        raise DataNotFoundError(f"the request failed ({type(error).__name__})") from None


def _receive(reply: requests.Response, part: Path, offset: int) -> bool:
    answer = f"the server answered {reply.status_code} {reply.reason}"
    resumed = reply.status_code == 206
    misplaced = resumed and not reply.headers.get("Content-Range", "").startswith(f"bytes {offset}-")
    if misplaced or (offset and reply.status_code == 416):
        part.unlink(missing_ok=True)
        raise _PassingError("the server could not resume the download")
    if reply.status_code in PASSING_STATUSES:
        raise _PassingError(answer, reply.headers.get("Retry-After", ""))
    if reply.status_code not in (200, 206):
        raise DataNotFoundError(answer)

    start = offset if resumed else 0
    length = reply.headers.get("Content-Length", "")
    total = start + int(length) if length.isdecimal() else None
    progress = tqdm(desc=part.stem, initial=start, total=total, unit="B", unit_scale=True, mininterval=1)
    with progress, part.open("ab" if resumed else "wb") as file:
        # Unlike iter_content, read1 hands over the bytes that arrived just before a cut.
        while chunk := reply.raw.read1(1 << 20, decode_content=True):
            progress.update(file.write(chunk))
    return resumed
