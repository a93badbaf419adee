"""Files and folders, local or behind a URL."""

from __future__ import annotations

import errno
import os
import posixpath
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple, Protocol, TypeAlias

import attrs

from pigjson._errors import InputError, PigJsonError, UsageError
from pigjson._sources.urls import for_fsspec, is_url, parse_url

#: The parts of a path with links and `..` resolved, after the name of its filesystem.
RealPath: TypeAlias = tuple[str, ...]

#: The file that marks an output as whole.
SUCCESS = "_SUCCESS"

# Elsewhere fsspec's `mv` is a copy and a removal, both of which take their paths for patterns.
_SCHEMES_THAT_RENAME = ("hdfs", "webhdfs", "sftp", "ftp", "smb")
_URL_PACKAGES = {
    "s3": "s3fs",
    "gs": "gcsfs",
    "gcs": "gcsfs",
    "abfs": "adlfs",
    "az": "adlfs",
    "hdfs": "pyarrow",
}


class Entry(NamedTuple):
    """A name in a folder. On an object store, one name can be there twice: as a file and as a folder."""

    name: str
    is_folder: bool


class Filesystem(Protocol):
    """What pigjson needs in order to find and read files."""

    def is_file(self, path: str) -> bool:
        """Whether the path is something other than a folder: a file, a pipe or a link that leads nowhere."""

    def entries(self, path: str) -> list[Entry] | None:
        """Give what a folder holds. None if there is no such folder."""

    def size(self, path: str) -> int | None:
        """Give the length of a file. None for a pipe."""

    def modified(self, path: str) -> float:
        """Give the time of a file's last change, in seconds. 0 if the filesystem doesn't keep it."""

    def open(self, path: str) -> IO[bytes]: ...

    def name(self, path: str) -> str:
        """Give the path as a user would write it."""

    def real_path(self, path: str) -> RealPath: ...


class WritableFilesystem(Filesystem, Protocol):
    """What pigjson needs in order to change files. Each path is literal, and never a pattern."""

    def make_folder(self, path: str) -> None:
        """Make a folder and those above it, unless they are there."""

    def put(self, local: str, path: str) -> None:
        """Copy one file from the local disk."""

    def copy(self, source: str, target: str) -> None:
        """Copy one file."""

    def rename(self, source: str, target: str) -> bool:
        """Move a file or a folder. Give False, and change nothing, if it would have to be copied."""

    def remove(self, path: str) -> None:
        """Remove a file, or a folder with all that it holds, if it is there."""


@attrs.frozen
class LocalFilesystem:
    """The local disk. It does without fsspec, which is slow to import."""

    def is_file(self, path: str) -> bool:
        return os.path.lexists(path) and not os.path.isdir(path)

    def entries(self, path: str) -> list[Entry] | None:
        if not os.path.isdir(path or "."):
            return None
        with os.scandir(path or ".") as found:
            return [Entry(entry.name, entry.is_dir()) for entry in found]

    def size(self, path: str) -> int | None:
        return os.path.getsize(path) if os.path.isfile(path) else None

    def modified(self, path: str) -> float:
        return os.path.getmtime(path)

    def open(self, path: str) -> IO[bytes]:
        return open(path, "rb")

    def name(self, path: str) -> str:
        return path

    def real_path(self, path: str) -> RealPath:
        return ("file", *filter(None, os.path.realpath(path).split(os.sep)))

    def make_folder(self, path: str) -> None:
        os.makedirs(path or ".", exist_ok=True)

    def copy(self, source: str, target: str) -> None:
        shutil.copyfile(source, target)

    def put(self, local: str, path: str) -> None:
        self.copy(local, path)

    def rename(self, source: str, target: str) -> bool:
        try:
            os.replace(source, target)
        except OSError as error:
            if error.errno == errno.EXDEV:  # they are on two disks
                return False
            raise
        return True

    def remove(self, path: str) -> None:
        path = path.rstrip("/")  # with a slash at its end, a link stands for the folder that it leads to
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        elif os.path.lexists(path):
            os.unlink(path)


@attrs.frozen
class RemoteFilesystem:
    """A filesystem of fsspec's."""

    fsspec: Any

    def is_file(self, path: str) -> bool:
        # Its own `isfile` takes any failure, such as a lost connection, for a missing file.
        try:
            return bool(self.fsspec.info(path)["type"] == "file")
        except FileNotFoundError:
            return False

    def entries(self, path: str) -> list[Entry] | None:
        folder = path.rstrip("/")
        # A page on the web is a file, although fsspec would list the links in it.
        if self.name(path).startswith("http") and not path.endswith("/"):
            return None
        try:
            listing = self.fsspec.ls(path, detail=True)
        except (FileNotFoundError, NotADirectoryError):
            return None
        inside = [each for each in listing if each["name"].strip("/") != folder.strip("/")]
        if not inside and self.is_file(path):
            return None
        return [
            Entry(posixpath.basename(each["name"].rstrip("/")), each["type"] == "directory")
            for each in inside
        ]

    def size(self, path: str) -> int | None:
        size: int | None = self.fsspec.size(path)
        return size

    def modified(self, path: str) -> float:
        try:
            return float(self.fsspec.modified(path).timestamp())
        except NotImplementedError:
            return 0

    def open(self, path: str) -> IO[bytes]:
        stream: IO[bytes] = self.fsspec.open(path, "rb")
        return stream

    def name(self, path: str) -> str:
        return str(self.fsspec.unstrip_protocol(path))

    def real_path(self, path: str) -> RealPath:
        return (self._scheme(path), *filter(None, posixpath.normpath(f"/{path}").split("/")))

    def make_folder(self, path: str) -> None:
        # S3 has no folders. s3fs would make a missing bucket, and no job should do that.
        if self._scheme(path) != "s3":
            self.fsspec.makedirs(path, exist_ok=True)

    def put(self, local: str, path: str) -> None:
        self.fsspec.put_file(local, path)

    def copy(self, source: str, target: str) -> None:
        self.fsspec.cp_file(source, target)

    def rename(self, source: str, target: str) -> bool:
        if self._scheme(source) not in _SCHEMES_THAT_RENAME:
            return False
        self.fsspec.mv(source, target)
        return True

    def remove(self, path: str) -> None:
        """Remove file by file, since fsspec's `rm` takes patterns. `_SUCCESS` is the first to go."""
        self.fsspec.invalidate_cache()
        for name in sorted(self.fsspec.find(path), key=lambda name: posixpath.basename(name) != SUCCESS):
            if name.endswith("/") and self._scheme(path) == "s3":
                # A folder's marker. Most versions of s3fs would take the slash off its key, and miss it.
                bucket, _, key = name.partition("/")
                self.fsspec.call_s3("delete_object", Bucket=bucket, Key=key)
                self.fsspec.invalidate_cache()
            else:
                self.fsspec.rm_file(name)
        if self.is_file(path):  # an object of the folder's own name
            self.fsspec.rm_file(path)
        for folder in sorted(self.fsspec.find(path, withdirs=True), reverse=True):
            with suppress(OSError):  # an object store has no folders
                self.fsspec.rmdir(folder)

    def _scheme(self, path: str) -> str:
        return parse_url(self.name(path)).scheme


@attrs.frozen
class File:
    """A path on some filesystem. There may be a file there, a folder, or nothing."""

    filesystem: Filesystem
    path: str
    #: The name that a job knows it by, if the job has moved it and the real file is still to follow.
    alias: str | None = None
    #: How many steps it is below the folder in which it was found. 0 if a path or a pattern named it.
    depth: int = attrs.field(default=0, eq=False, repr=False)
    #: Whether the listing in which a pattern found it has shown that it is no folder.
    is_listed_as_file: bool = attrs.field(default=False, eq=False, repr=False)

    @property
    def name(self) -> str:
        return self.alias or self.filesystem.name(self.path)

    @property
    def is_local(self) -> bool:
        return isinstance(self.filesystem, LocalFilesystem)

    @property
    def real_path(self) -> RealPath:
        return self.filesystem.real_path(self.path)

    @property
    def parent(self) -> File:
        return File(self.filesystem, posixpath.dirname(self.path))

    def child(self, *names: str) -> File:
        return File(self.filesystem, posixpath.join(self.path, *names))

    def size(self) -> int | None:
        with self._naming_failures():
            return self.filesystem.size(self.path)

    def modified(self) -> float:
        with self._naming_failures():
            return self.filesystem.modified(self.path)

    def open(self) -> IO[bytes]:
        with self._naming_failures():
            return self.filesystem.open(self.path)

    def read(self) -> bytes:
        with self._naming_failures(), self.open() as stream:
            return stream.read()

    def is_file(self) -> bool:
        with self._naming_failures():
            return self.filesystem.is_file(self.path)

    def entries(self) -> list[Entry] | None:
        """Give what this folder holds, in the order of the names. None if it is no folder."""
        with self._naming_failures():
            entries = self.filesystem.entries(self.path)
        return None if entries is None else sorted(set(entries))

    def exists(self) -> bool:
        return bool(self.path) and (self.is_file() or self.entries() is not None)

    @contextmanager
    def _naming_failures(self) -> Iterator[None]:
        try:
            yield
        except (PigJsonError, MemoryError):
            raise
        except Exception as error:  # each remote filesystem has errors of its own
            raise InputError(f"{self.name}: {reason_for(error)}") from error


def reason_for(error: Exception) -> str:
    """Say why a filesystem failed, without the error's number."""
    return error.strerror if isinstance(error, OSError) and error.strerror else str(error) or repr(error)


def locate(path: str) -> File:
    """Give the File for a local path or a URL. Nothing is looked up yet."""
    if not is_url(path):
        return File(LocalFilesystem(), path.replace(os.sep, "/"))
    if (parts := parse_url(path)).is_on_this_machine:
        return File(LocalFilesystem(), parts.path)
    import fsspec

    url = for_fsspec(path)
    scheme = parse_url(url).scheme
    try:
        # From a listing that it has kept, s3fs can't tell an object from the folder of the same name.
        options = {"use_listings_cache": False} if scheme == "s3" else {}
        filesystem, inner_path = fsspec.core.url_to_fs(url, **options)
    except Exception as error:  # some filesystems connect as they are made
        package = _URL_PACKAGES.get(scheme)
        if package and isinstance(error, ImportError):
            raise UsageError(f"{path}: {package} is not installed: pip install {package}") from None
        raise UsageError(f"{path}: {reason_for(error)}") from None
    filesystem.invalidate_cache()  # a listing would be kept for the life of the process
    return File(RemoteFilesystem(filesystem), inner_path)
