"""The kernels' machine code on disk.

Numba's own cache goes stale when a callee in another file changes, fails where no folder is writable, and has
an index that processes can race on. Here each entry is one file, named by a hash of all that shaped it. It
holds a checksum, and then an object file. Loading it runs its code, so it must come from a trusted user.
"""

import hashlib
import os
import re
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path

from huim.support.files import replacing

DAY = 24 * 3600
MOST_IDLE_DAYS = 30
MOST_BYTES = 200 * 2**20

PORTABLE = ".portable.bin"  # ends the entries of `huim compile`, which may wait in an image for any time

_ENTRY_OR_DRAFT = re.compile(r"(\w+-[0-9a-f]{24}(\.portable)?|\.[0-9a-f]{12})\.bin")
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def user_folder() -> Path:
    """Return the folder that ordinary runs fill: `HUIM_CACHE_DIR`, or else the user's cache folder."""
    if folder := os.environ.get("HUIM_CACHE_DIR"):
        return Path(folder)
    import platformdirs

    return platformdirs.user_cache_path("huim")


def installed_folder() -> Path:
    """Return the folder that all users of this installation read: `HUIM_CACHE_DIR`, or one that it holds."""
    return Path(os.environ.get("HUIM_CACHE_DIR") or Path(sys.prefix, "share", "huim"))


def find(name: str) -> bytes | None:
    """Return the entry from the first folder in which it is whole and trusted."""
    for folder in dict.fromkeys([user_folder(), installed_folder()]):
        for place in (folder, *(folder / f"user-{user}" for user in _trusted_users())):
            if code := read(place / name):
                return code
    return None


def read(path: Path) -> bytes | None:
    with suppress(OSError):
        if _is_trusted(path.parent.stat()) and stat.S_ISREG(path.lstat().st_mode):
            with path.open("rb") as file:
                status = os.fstat(file.fileno())  # of the open file, which nobody can swap
                content = file.read() if _is_trusted(status) else b""
            checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == _checksum(path.name, code):
                if time.time() - status.st_mtime > DAY:
                    with suppress(OSError):
                        os.utime(path)  # The time of change serves as the time of last use.
                return code
    return None


def writable(folder: Path) -> Path | None:
    """Return where to write in this folder. If others can write there too, that is a subfolder of our own."""
    for place in (folder, *(folder / f"user-{user}" for user in _trusted_users()[:1])):
        with suppress(OSError):
            place.mkdir(0o755, parents=True, exist_ok=True)
            if _is_trusted(place.stat()) and os.access(place, os.W_OK):
                return place
    return None


def write(path: Path, code: bytes) -> None:
    path.unlink(missing_ok=True)  # The new file must not take on an untrusted one's mode, or follow a link.
    with replacing(path) as draft:
        draft.touch(0o600)
        draft.write_bytes(_checksum(path.name, code) + code)
        draft.chmod(0o644)


def clear_out(folder: Path, portable_too: bool = False) -> None:
    """Remove the entries that have long gone unused, and the least recently used past `MOST_BYTES`."""
    entries = []
    with suppress(OSError):
        for path in folder.iterdir():
            if _ENTRY_OR_DRAFT.fullmatch(path.name):
                with suppress(OSError):  # Another process may have removed it.
                    status = path.lstat()
                    entries.append((time.time() - status.st_mtime, status.st_size, path))
    kept = 0
    for idle, size, path in sorted(entries):
        kept += size
        is_old = idle > MOST_IDLE_DAYS * DAY and (portable_too or not path.name.endswith(PORTABLE))
        if is_old or kept > MOST_BYTES:
            with suppress(OSError):
                path.unlink()


def _checksum(name: str, code: bytes) -> bytes:
    """It covers the name too, so that one entry cannot pass for another."""
    return hashlib.sha256(name.encode() + code).digest()


def _trusted_users() -> list[int]:
    """Return this user, root, and the owner of huim's own code, who could as well change that."""
    if not hasattr(os, "geteuid"):
        return []  # Windows has no such numbers. There the user's cache folder is private.
    users = [os.geteuid(), 0]
    with suppress(OSError):
        users.append(Path(__file__).stat().st_uid)
    return list(dict.fromkeys(users))


def _is_trusted(status: os.stat_result) -> bool:
    users = _trusted_users()
    return not users or (status.st_uid in users and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH))
