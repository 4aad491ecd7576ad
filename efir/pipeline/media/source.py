"""Opening a file so that FFmpeg sees its bytes and nothing else: no path, no protocol, no other file."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer

from efir.errors import MediaError
from efir.pipeline.media.wav import wav_data

# Demuxers of self-contained media. Playlists, scripts, images and text are left out.
FORMATS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dss,dts,dtshd,dv,eac3,flac,flv,gxf,live_flv,loas,lxf,matroska,mlp,mov,mp3,"
    "mpc,mpc8,mpeg,mpegts,mxf,nistsphere,nsv,nut,ogg,oma,rm,shn,tak,truehd,tta,voc,w64,wav,wtv,wv,"
    "dnxhd,h264,hevc,m4v,mpegvideo"
)
PLAYLIST_MARKS = (b"#EXTM3U", b"ffconcat", b"<MPD", b"[playlist]")


class _Window(io.RawIOBase):
    """Some bytes of a file, posing as a whole file.

    FFmpeg reads on after a fault, and PyAV drops Ctrl-C in a read. So either ends the bytes, and is raised on exit.
    """

    def __init__(self, path: Path, start: int, end: int, *, seekable: bool = True, buffering: int = -1) -> None:
        self._file = path.open("rb", buffering)
        self._start, self._end, self._seekable = start, end, seekable
        self._fault: BaseException | None = None
        # FFmpeg breaks ties between formats by the extension, and needs no more of the name.
        self.name = "media" + (path.suffix if path.suffix[1:].isalnum() else "")
        self.seek(0)

    def read(self, size: int | None = -1, /) -> bytes:
        try:
            left = 0 if self._fault else max(0, self._end - self._file.tell())
            return self._file.read(left if size is None or size < 0 else min(size, left))
        except BaseException as error:
            self._fault = _unreadable(error) if isinstance(error, OSError) else error
            return b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._seekable

    def tell(self) -> int:
        return self._file.tell() - self._start

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        position = offset + (0, self.tell(), self._end - self._start)[whence]
        try:
            return self._file.seek(self._start + position) - self._start if position >= 0 else -1
        except OSError, OverflowError, ValueError:  # a damaged header points anywhere; FFmpeg expects a return code
            return -1

    def __exit__(self, *_: object) -> None:
        self._file.close()
        if self._fault:
            raise self._fault


@dataclass(frozen=True, slots=True)
class Source:
    """A file, or a range of its bytes."""

    path: Path
    start: int
    end: int
    format: str | None = None  # None leaves FFmpeg to find out

    @classmethod
    def from_path(cls, path: Path) -> Source:
        with _plain_errors():
            status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise MediaError("is a folder, not a file")
        if not stat.S_ISREG(status.st_mode):
            raise MediaError("is not a regular file")
        if not status.st_size:
            raise MediaError("the file is empty")
        return cls(path, 0, status.st_size)

    @property
    def size(self) -> int:
        return self.end - self.start

    def part(self, start: int, end: int, format: str = "mpegts") -> Source:
        """Left to guess, FFmpeg takes a scrap of a transport stream for MPEG-PS."""
        return Source(self.path, self.start + start, self.start + end, format)

    def read(self, offset: int, size: int) -> bytes:
        with _plain_errors(), _Window(self.path, self.start + offset, self.end, buffering=0) as file:
            return file.read(size)

    def overflows_wav(self) -> bool:
        """Whether the file is a plain WAV too big for its 32-bit lengths."""
        return self.size >= 2**32 and self.read(0, 4) == b"RIFF"

    @contextmanager
    def open(self, *, look_at_end: bool = False, parse: bool = True) -> Iterator[InputContainer]:
        """`look_at_end` gives a transport stream its length, but also lists the tracks of whatever was joined on."""
        options = {
            "format_whitelist": FORMATS,
            "protocol_whitelist": "none",
            "skip_estimate_duration_from_pts": str(int(not look_at_end)),
            # genpts can hold packets back without limit, and only video needs it.
            "fflags": "-genpts" if parse else "-genpts+noparse+nofillin",
        }
        if self.overflows_wav():
            options["ignore_length"] = "1"
        # If it can seek, FFmpeg looks for tags after a WAV's samples, and crawls through zeros 8 bytes at a time.
        data = wav_data(self.read)
        zeros_follow = data and data.size and self.read(data.start + data.size, 16) == bytes(16)
        seekable = not (zeros_follow or self.overflows_wav())
        with ExitStack() as stack:
            with _plain_errors():
                file = stack.enter_context(_Window(self.path, self.start, self.end, seekable=seekable))
                try:
                    container = av.open(file, "r", self.format, container_options=options)
                except av.FFmpegError as error:
                    raise MediaError(self._diagnosis()) from error
            yield stack.enter_context(container)

    def _diagnosis(self) -> str:
        head = self.read(0, 1024)
        if head[4:8] == b"ftyp" and head[8:12] not in (b"avif", b"heic", b"mif1"):
            return "the MP4 index (moov) is missing or damaged; the file was probably cut short"
        if any(mark in head for mark in PLAYLIST_MARKS):
            return "is a playlist, not media; give the files that it lists"
        return "not an audio or video file, or its header is damaged"


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise MediaError("no such file") from error
    except OSError as error:
        raise _unreadable(error) from error


def _unreadable(error: OSError) -> MediaError:
    return MediaError(f"cannot be read: {(error.strerror or str(error)).lower()}")


def format_of(container: InputContainer) -> str:
    """The demuxer's first name: "mov" stands for MP4 too, "mp3" for MP2."""
    return container.format.name.split(",")[0]
