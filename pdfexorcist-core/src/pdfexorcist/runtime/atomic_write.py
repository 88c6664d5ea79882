"""Atomic file replacement. Imports nothing heavy."""

import os
import stat
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pdfexorcist.model.errors import OutputError

_PARTIAL_NAME = ".pdfexorcist-{}.partial"
_CHOOSE_ANOTHER_PATH = "Choose another path with -o."


@contextmanager
def translate_write_errors(path: Path | str) -> Iterator[None]:
    """Convert an `OSError` other than a broken pipe to an `OutputError` that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}.",
            "Check the directory's free space and permissions, or choose another path with -o.",
        ) from error


def check_directory_writable(directory: Path) -> None:
    """Raise `OutputError` if no file can be created in `directory`, which need not exist yet."""
    with translate_write_errors(f"in {directory}"):
        ancestor = next(path for path in (directory, *directory.parents) if path.exists())
        if not ancestor.is_dir():
            raise OutputError(f"{ancestor} is not a directory.", _CHOOSE_ANOTHER_PATH)
        tempfile.TemporaryFile(dir=ancestor).close()


def check_writable(path: Path, *, force: bool, inputs: Iterable[Path] = ()) -> None:
    """Raise `OutputError` if `path` is unwritable, is in `inputs`, or exists without `force`."""
    check_directory_writable(_follow_symlink(path).parent)
    with translate_write_errors(path):
        try:
            mode = path.stat().st_mode
        except FileNotFoundError:
            return
    if any(file.exists() and path.samefile(file) for file in inputs):
        raise OutputError(f"{path} is an input of this run.", _CHOOSE_ANOTHER_PATH)
    if not stat.S_ISREG(mode):
        raise OutputError(f"{path} is not a regular file.", _CHOOSE_ANOTHER_PATH)
    if not force:
        raise OutputError(
            f"{path} already exists.", "Add --force to replace it, or choose another path with -o."
        )


@contextmanager
def open_atomic(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` when the block ends without an error.

    If `path` is a symbolic link, its target is replaced. A replaced file keeps its permissions,
    and a new file gets `mode` less the umask.

    Raises:
        OutputError: The file cannot be written.
    """
    with _stage_file(path, mode) as file:
        yield file
        _sync_and_close(file)


def write_files(files: Mapping[Path, bytes], mode: int = 0o666) -> None:
    """Write `files` like `open_atomic`. None is replaced until all of them are on disk."""
    with ExitStack() as stack:
        for path, content in files.items():
            file = stack.enter_context(_stage_file(path, mode))
            file.write(content)
            # Closed at once: a document can have more tables than the limit on open files.
            _sync_and_close(file)


def remove_partial_files(directory: Path) -> None:
    """Remove the temporary files that a killed process left in `directory`."""
    for partial in directory.glob(_PARTIAL_NAME.format("*")):
        partial.unlink(missing_ok=True)


def _follow_symlink(path: Path) -> Path:
    return path.resolve() if path.is_symlink() else path


@contextmanager
def _stage_file(path: Path, mode: int) -> Iterator[BinaryIO]:
    """Open a temporary file beside the target of `path`, and rename it to that on success."""
    with translate_write_errors(path):
        target = _follow_symlink(path)
        partial = target.with_name(_PARTIAL_NAME.format(os.urandom(8).hex()))
        target.parent.mkdir(parents=True, exist_ok=True)
        previous = target.stat() if target.exists() else None
        # Private until it has the permissions of the file that it replaces.
        initial_mode = 0o600 if previous else mode
        try:
            with open(
                partial, "xb", opener=lambda name, flags: os.open(name, flags, initial_mode)
            ) as file:
                if previous:
                    _copy_permissions(previous, file.fileno())
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _copy_permissions(status: os.stat_result, descriptor: int) -> None:
    # Only root may set the owner, and file systems such as FAT have no permissions.
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(OSError):
            os.fchown(descriptor, owner, group)
    with suppress(PermissionError):
        os.fchmod(descriptor, stat.S_IMODE(status.st_mode))


def _sync_and_close(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())
    file.close()
