"""Where our files are, and reading the settings files."""

import errno
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from local_websearch.errors import UsageError
from local_websearch.settings.model import Settings

APP_NAME = "local-websearch"
# The folders of a user who has no home. Nothing can be found or made below it, just as in an unreadable home.
_NOWHERE = Path(os.devnull)
_MAX_BYTES = 1_000_000


def _user_folder(find: Callable[[str], Path]) -> Path:
    with suppress(RuntimeError):
        # A relative one would be the working folder's, which a repository may have filled.
        if (folder := find(APP_NAME)).is_absolute():
            return folder
    return _NOWHERE


def is_nowhere(path: Path) -> bool:
    return path.is_relative_to(_NOWHERE)


def require_home(path: Path) -> Path:
    """For a command whose whole job is to write there."""
    if is_nowhere(path):
        raise UsageError("There is no home folder to keep this in. Set HOME.")
    return path


def home_folder() -> Path:
    return _user_folder(lambda _name: Path.home())


def data_folder() -> Path:
    return _user_folder(platformdirs.user_data_path)


def user_config_file() -> Path:
    return _user_folder(platformdirs.user_config_path) / "config.toml"


def user_key_file() -> Path:
    return user_config_file().with_name(".env")


def cache_folder(settings: Settings) -> Path:
    return Path(settings.cache_dir) if settings.cache_dir else _user_folder(platformdirs.user_cache_path)


def temporary_folder() -> Path:
    """The system's, or an OSError. Never tempfile's last resort, the working folder, which is someone's project."""
    import tempfile

    folder = Path(tempfile.gettempdir())
    chosen = [*filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP"))), "/tmp", "/var/tmp"]
    is_chosen = folder.resolve() in (Path(path).resolve() for path in chosen)
    if not is_chosen and folder.samefile(os.curdir):
        raise OSError(errno.ENOENT, "No writable temporary folder")
    return folder


def workspace_file(name: str) -> Path | None:
    """The file in the working folder or, inside a repository, the nearest one up to its root."""
    try:
        folders = [Path.cwd(), *Path.cwd().parents]
        root = next((index for index, folder in enumerate(folders) if (folder / ".git").exists()), 0)
        return next((folder / name for folder in folders[: root + 1] if (folder / name).is_file()), None)
    except OSError:
        return None


def read_text(path: Path) -> str:
    """The file's text, or nothing when no such file can be seen, as in a home that belongs to someone else."""
    if not os.access(path, os.F_OK):
        return ""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise UsageError(f"{path} is over the 1 MB limit for a settings file.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UsageError(f"Can't read {path}: {error.strerror}.") from None
