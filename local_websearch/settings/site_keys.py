"""Keys for private sites. They come from one file of the user's alone: never a workspace, never the environment."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from local_websearch.errors import UsageError
from local_websearch.settings.files import user_config_file
from local_websearch.settings.keys import spellings
from local_websearch.settings.toml_file import toml_table
from local_websearch.text import quoted

GITHUB = "github"
# Masking a shorter one would garble ordinary words.
_SHORTEST_KEY = 6
# curl or the guard decides these, and a key in one would be sent on or change where the request goes.
_OWN_HEADERS = ("host", "connection", "content-length", "transfer-encoding", "proxy-authorization", "accept-encoding")
_PIECE_BYTES = 4 << 20


@dataclass(frozen=True)
class SiteKey:
    # HOST, HOST:PORT or "github".
    site: str
    value: str = field(repr=False)
    # Empty is a bearer token.
    header: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(rf"[ -~]{{{_SHORTEST_KEY},4000}}", self.value) or (" " in self.value and not self.header):
            raise UsageError(
                f"The key for {quoted(self.site)} is under {_SHORTEST_KEY} characters, or holds spaces or "
                "unusual ones. To send a whole value such as `Basic ...`, add --header Authorization."
            )
        if not re.fullmatch(r"[A-Za-z0-9_-]{0,100}", self.header) or self.header.lower() in _OWN_HEADERS:
            raise UsageError("That header can't carry a key. Give a name alone, such as X-Api-Key.")

    def headers(self) -> dict[str, str]:
        return {self.header: self.value} if self.header else {"Authorization": f"Bearer {self.value}"}


def site_key_file() -> Path:
    return user_config_file().with_name("site-keys.toml")


def load_site_keys() -> tuple[SiteKey, ...]:
    path = site_key_file()
    entries = toml_table(path)
    if not all(isinstance(entry, dict) and "key" in entry for entry in entries.values()):
        raise UsageError(
            f"{path} must hold a table with a key for each site. Delete it and run `config set-key` again."
        )
    return tuple(
        SiteKey(site.strip().lower(), str(entry["key"]).strip(), str(entry.get("header", "")).strip())
        for site, entry in entries.items()
    )


def _masks(keys: Sequence[SiteKey]) -> Iterator[tuple[str, str]]:
    """Each is as long as what it hides, so that offsets in a text or a binary file stay right."""
    for key in keys:
        # A server may echo only the secret part of `Basic SECRET` or `session=SECRET`.
        parts = [part for part in re.split(r"[ ;]+|(?<=\w)=(?=[^=; ])", key.value) if len(part) >= 2 * _SHORTEST_KEY]
        for secret in dict.fromkeys([key.value, *parts]):
            for spelling in spellings(secret):
                yield spelling, "[redacted]".ljust(len(spelling), "*") if len(spelling) >= 10 else "*" * len(spelling)


def masked_text(text: str, keys: Sequence[SiteKey]) -> str:
    for spelling, stand_in in _masks(keys):
        text = text.replace(spelling, stand_in)
    return text


def mask(data: bytes, keys: Sequence[SiteKey]) -> bytes:
    for spelling, stand_in in _masks(keys):
        for encoding in ("ascii", "utf-16-le"):
            data = data.replace(spelling.encode(encoding), stand_in.encode(encoding))
    return data


def mask_file(file: IO[bytes], keys: Sequence[SiteKey]) -> None:
    overlap = 2 * max(len(spelling) for spelling, _ in _masks(keys))
    for start in range(0, file.seek(0, 2), _PIECE_BYTES):
        file.seek(start)
        piece = file.read(_PIECE_BYTES + overlap)
        if (masked := mask(piece, keys)) != piece:
            file.seek(start)
            file.write(masked)
