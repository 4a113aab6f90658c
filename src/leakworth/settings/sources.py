"""Where a study's files come from, and the digests that pin them."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit, urlunsplit

from pydantic import Field

from leakworth.data.digests import text_digest
from leakworth.settings.base import Settings

DOWNLOADS = Path("resources/downloads")
EXAMPLE = "example:"


class Source(Settings):
    """A file or folder, given as a URL, a local path or `example:NAME`."""

    source: str = Field(min_length=1)
    md5: str | None = Field(None, pattern=r"^[0-9a-fA-F]{32}$")
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")
    name: str | None = Field(None, pattern=r"^\w[^/\\]*$", description="The file name of a download.")

    short_for = "source"

    @property
    def is_url(self) -> bool:
        return self.source.lower().startswith(("http://", "https://"))

    @property
    def is_example(self) -> bool:
        return self.source.startswith(EXAMPLE)

    @property
    def pins(self) -> dict[str, str]:
        """The expected digests, by algorithm."""
        given = {"md5": self.md5, "sha256": self.sha256}
        return {algorithm: digest.lower() for algorithm, digest in given.items() if digest}

    @property
    def path(self) -> Path:
        """Where the file lies once it is fetched."""
        if self.is_example:
            return Path("results/sources/examples") / _plain_name(self.source.removeprefix(EXAMPLE))
        if not self.is_url:
            local = unquote(urlsplit(self.source).path) if self.source.startswith("file://") else self.source
            return Path(local).expanduser()
        name = self.name or _plain_name(unquote(urlsplit(self.source).path))
        # With no digest to go by, only the address tells one download from another of the same name.
        return DOWNLOADS / (name if self.pins else f"{text_digest(self.source)[:8]}-{name}")

    @property
    def shown(self) -> str:
        """The source without a URL's password or query, which may be secret."""
        if not self.is_url:
            return self.source
        url = urlsplit(self.source)
        return urlunsplit((url.scheme, url.netloc.rpartition("@")[2], url.path, "", ""))

    @property
    def key(self) -> str:
        """A file name that differs between any two sources."""
        return f"{_plain_name(self.path.name)[:40]}-{text_digest(self.model_dump_json())[:8]}"


def _plain_name(path: str) -> str:
    return re.sub(r"[^\w.+-]", "_", Path(path).name).lstrip(".") or "data"
