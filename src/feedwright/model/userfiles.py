"""The one way to read a file that a user saved, and to write one without losing the old."""

from __future__ import annotations

import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from feedwright.model.errors import FeedwrightError, InputError

if TYPE_CHECKING:
    from feedwright.model.safe_yaml import YamlDocument

FilePath = str | os.PathLike[str]

MAX_TEXT_BYTES = 64 * 1024 * 1024
MAX_YAML_BYTES = 1024 * 1024
_FENCE = re.compile(r"^```\w*+ *+$", re.MULTILINE)
_JSON_COMMENT = re.compile(r"^[ \t]*+//.*", re.MULTILINE)


class WriteError(FeedwrightError):
    code = "cannot_write"


def read_bytes(path: FilePath, what: str = "file", *, limit: int = MAX_TEXT_BYTES) -> bytes:
    """The file's bytes; `-` is standard input. `what` names its kind in errors, such as "URL list"."""
    try:
        if os.fspath(path) == "-":
            if not sys.stdin:
                raise InputError(f"Cannot read the {what}: standard input is closed.")
            content = sys.stdin.buffer.read(limit + 1)
        else:
            with Path(path).open("rb") as file:
                content = file.read(limit + 1)
    except OSError as error:
        if os.fspath(path).lower().startswith(("http://", "https://")):
            hint = "Download it first, and give the file's name."
            raise InputError(f"The {what} must be a file, not a web address.", hint) from error
        raise InputError(f"Cannot read the {what} {path}: {error.strerror}.") from error
    if len(content) > limit:
        raise InputError(f"The {what} {path} is larger than the limit of {limit:,} bytes.")
    return content


def read_text(path: FilePath, what: str = "file", *, limit: int = MAX_TEXT_BYTES) -> str:
    """The file's text, in whichever encoding it was saved, with no byte order mark and with plain newlines."""
    return decode_text(read_bytes(path, what, limit=limit), str(path))


def decode_text(content: bytes, name: str) -> str:
    """As `read_text`, for bytes that came another way, such as an upload."""
    from turbohtml.detect import detect

    text = content.decode(detect(content).codec or "utf-8").removeprefix("\ufeff")
    if "\0" in text:
        raise InputError(f"{name} is not text.", "Save it as plain text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_yaml(path: FilePath, what: str = "file", *, limit: int = MAX_YAML_BYTES) -> YamlDocument:
    return parse_yaml(read_text(path, what, limit=limit), str(path), limit=limit)


def parse_yaml(text: str, name: str, *, limit: int = MAX_YAML_BYTES) -> YamlDocument:
    """Plain data in `.data`; `.place("items", 0)` gives "NAME, line N" for a message about that key."""
    from feedwright.model.safe_yaml import YamlDocument

    if len(text) > limit:
        raise InputError(f"{name} is larger than the limit of {limit:,} characters for its YAML.")
    text = without_fences(text)
    if (uncommented := _JSON_COMMENT.sub("", text)).lstrip().startswith(("{", "[")):
        # JSON is YAML, but for its tabs, which can only be spacing, and the comments that editors allow.
        text = uncommented.replace("\t", " ")
    return YamlDocument(text, name)


def without_fences(text: str) -> str:
    """Text that was copied from a page or a chat may still be in its code block. Its lines keep their numbers."""
    return _FENCE.sub("", text) if text.lstrip().startswith("```") else text


def write_atomically(path: FilePath, content: str | bytes, *, durable: bool = True) -> None:
    with atomic_writer(path, durable=durable) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def atomic_writer(path: FilePath, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole. Missing folders are made.

    `durable` waits for the disk, so that a power cut leaves the old file or the new one.
    """
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or pipe, such as /dev/stdout, must be written to and not replaced.
            with Path(path).open("wb") as file:
                yield file
        else:
            with _replacement(Path(os.path.realpath(path)), durable) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def _replacement(target: Path, durable: bool) -> Iterator[BinaryIO]:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
