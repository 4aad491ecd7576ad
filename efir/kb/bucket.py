"""Objects in S3-compatible storage, as paths. s3fs is imported when the first one is touched."""

import io
import os
import re
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from errno import ENOENT
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, Self

from efir.errors import OptionError, StorageError

SCHEME = "s3://"
READ_BYTES = 2**21  # one request's worth
PART_BYTES = 2**23  # two parts of an upload are in memory at a time
_KEYS = "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
_QUERY = re.compile(r"(?i)\?.*(versionid=|x-amz-|awsaccesskeyid)")  # s3fs cuts a key at the first; the others sign
_connecting = Lock()


class BucketPath(Path):
    """Of Path's methods that touch a disk, it has those that read a file. An outage is a StorageError."""

    @classmethod
    def from_url(cls, url: str) -> Self:
        """Refuses what a path would spell differently, and so take for another object."""
        bucket, _, key = url.removeprefix(SCHEME).partition("/")
        if not re.fullmatch(r"\w[\w.-]*", bucket, re.ASCII) or _QUERY.search(key):
            raise OptionError("write a bucket as s3://BUCKET/PREFIX; the endpoint and the keys go in the AWS variables")
        if key and not is_plain(key.removesuffix("/")):
            raise OptionError(f"cannot use {url!r}: a name between slashes is empty, only dots, or unprintable")
        return cls(url)

    @property
    def bucket(self) -> str:
        return self.parts[1]

    @property
    def key(self) -> str:
        return "/".join(self.parts[2:])

    def __str__(self) -> str:
        return SCHEME + "/".join(self.parts[1:])

    def resolve(self, strict: bool = False) -> Self:
        return self

    def stat(self, **_: Any) -> os.stat_result:
        """S3 tells the time in whole seconds. The ETag fills the nanoseconds, so that any rewrite shows."""
        with _asking(self) as s3:
            head = s3.call_s3("head_object", Bucket=self.bucket, Key=self.key)
        at = int(head["LastModified"].timestamp())
        at_ns = at * 10**9 + zlib.crc32(head.get("ETag", "").encode()) % 10**9
        fields = (stat.S_IFREG, 0, 0, 1, 0, 0, head["ContentLength"], at, at, at)
        return os.stat_result(fields, {"st_mtime": at_ns / 1e9, "st_mtime_ns": at_ns})

    def is_file(self, **_: Any) -> bool:
        with suppress(FileNotFoundError):
            return bool(self.key and self.stat())
        return False

    def is_dir(self, **_: Any) -> bool:
        return next(self.names(page=1), None) is not None or not self.key

    def exists(self, **_: Any) -> bool:
        return self.is_file() or self.is_dir()

    def open(self, mode: str = "rb", buffering: int = -1, *_: Any, **__: Any) -> Any:
        if mode != "rb":
            raise io.UnsupportedOperation(mode)
        return io.BufferedReader(_Ranges(self), READ_BYTES) if buffering else _Ranges(self)

    def names(self, start: str = "", page: int = 1000) -> Iterator[str]:
        """All below it, relative to it, and exactly as they are spelt, which s3fs's own listings do not promise."""
        prefix, further = f"{self.key}/".lstrip("/"), dict[str, str]()
        while True:
            with _asking(self) as s3:
                found = s3.call_s3(
                    "list_objects_v2", Bucket=self.bucket, Prefix=prefix + start, MaxKeys=page, **further
                )
            yield from (one["Key"].removeprefix(prefix) for one in found.get("Contents", ()))
            if not found.get("IsTruncated"):
                return
            further = {"ContinuationToken": found["NextContinuationToken"]}

    def put(self, file: Path) -> None:
        """The object appears whole or not at all."""
        with _asking(self) as s3:
            s3.put_file(str(file), str(self), chunksize=max(PART_BYTES, file.stat().st_size // 9999), max_concurrency=2)

    def unlink(self, missing_ok: bool = True) -> None:
        with suppress(FileNotFoundError), _asking(self) as s3:
            s3.rm_file(str(self))


def located(name: str | bytes) -> Path:
    """Only for the operator's own words and the archive's columns: nobody else may name a URL."""
    name = os.fsdecode(name)
    return BucketPath.from_url(name) if name.startswith(SCHEME) else Path(name)


def is_plain(key: str) -> bool:
    """Whether a path can stand for it."""
    has_control = re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", key)
    return not has_control and not _QUERY.search(key) and not {"", ".", ".."} & set(key.split("/"))


class _Ranges(io.RawIOBase):
    """An object that is read where it lies, a request for each read."""

    def __init__(self, path: BucketPath) -> None:
        self._path, self._size, self._at = path, path.stat().st_size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def readall(self) -> bytes:
        return self.read(max(0, self._size - self._at)) or b""

    def readinto(self, buffer: Any, /) -> int:
        if (end := min(self._at + len(buffer), self._size)) <= self._at:
            return 0
        with _asking(self._path) as s3:
            data = s3.cat_file(str(self._path), start=self._at, end=end)
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


@contextmanager
def _asking(path: BucketPath) -> Iterator[Any]:
    """Only a missing object in a bucket that is there is the file's own fault."""
    try:
        with _connecting:
            s3 = _filesystem()
        try:
            yield s3
        except FileNotFoundError:
            with suppress(PermissionError):  # keys may be good for one prefix only
                s3.call_s3("head_bucket", Bucket=path.bucket)
        else:
            return
    except Exception as error:
        # The libraries' own words may quote a key or the endpoint's password.
        raise StorageError(f"cannot use {SCHEME}{path.bucket}: {_cause(error)}") from None
    raise FileNotFoundError(ENOENT, os.strerror(ENOENT))


def _cause(error: Exception) -> str:
    kind = type(error).__name__
    if isinstance(error, ImportError):
        return "S3 needs an extra; pip install '.[s3]'"
    if isinstance(error, FileNotFoundError):
        return "there is no such bucket"
    if isinstance(error, PermissionError):
        return f"access is refused; {_KEYS}, and their rights"
    if "Credentials" in kind:
        return f"found no keys; {_KEYS}"
    if answer := getattr(error.__cause__, "response", None):
        return f"the storage answers {answer['Error'].get('Code')}"
    return f"no answer ({kind}); check the storage and AWS_ENDPOINT_URL"


@cache
def _filesystem() -> Any:
    from aiobotocore.session import AioSession
    from s3fs import S3FileSystem

    session = AioSession()
    # Finding no keys, botocore would ask the cloud's metadata addresses. Its switch covers only the machine's.
    if os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true").lower() != "false":
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        session.get_component("credential_provider").remove("container-role")
    config = {"response_checksum_validation": "when_required"}  # some servers send the whole's checksum with a range
    return S3FileSystem(session=session, config_kwargs=config, use_listings_cache=False, skip_instance_cache=True)
