"""The limits that subtitles keep to."""

from dataclasses import dataclass
from pathlib import Path

from efir.errors import OptionError
from efir.textfile import TextFileError, read_text

# Wide enough for any house style, and narrow enough to catch seconds given for milliseconds.
RANGES = {
    "line_length": (16, 120),
    "lines": (1, 4),
    "characters_per_second": (5, 60),
    "shortest_ms": (100, 5_000),
    "longest_ms": (1_000, 30_000),
    "gap_frames": (0, 12),
    "close_gaps_under_ms": (0, 3_000),
}


@dataclass(frozen=True)
class Profile:
    """A broadcaster's rules for subtitles. A profile file has the same keys."""

    line_length: int = 42
    lines: int = 2
    characters_per_second: float = 17
    shortest_ms: int = 833
    longest_ms: int = 7_000
    gap_frames: int = 2
    close_gaps_under_ms: int = 500

    def __post_init__(self) -> None:
        for key, (least, most) in RANGES.items():
            value, is_whole = getattr(self, key), key != "characters_per_second"
            if type(value) not in (int, int if is_whole else float) or not least <= value <= most:
                raise OptionError(f"{key} is {value!r}; give a {'whole ' * is_whole}number from {least} to {most}")
        if self.shortest_ms > self.longest_ms:
            raise OptionError(f"shortest_ms ({self.shortest_ms}) is more than longest_ms ({self.longest_ms})")


PROFILES = {"default": Profile(), "broadcast": Profile(line_length=37)}


def load_profile(name_or_path: str) -> Profile:
    """A built-in profile, or a TOML file of the keys that differ from the default."""
    import tomllib

    if profile := PROFILES.get(name_or_path.strip().lower()):
        return profile
    try:
        path = Path(name_or_path).expanduser()
        is_file = name_or_path.strip() and (path.suffix or path.exists())
    except RuntimeError:  # ~nobody
        is_file = False
    if not is_file:
        raise OptionError(f"unknown subtitle profile {name_or_path!r}; give {', '.join(PROFILES)} or a TOML file")
    try:
        values = tomllib.loads(read_text(path))
        if unknown := [key for key in values if key not in RANGES]:
            raise OptionError(f"unknown key {unknown[0]!r}; the keys are {', '.join(RANGES)}")
        if not values:
            raise OptionError("it sets nothing; write lines such as line_length = 37")
        return Profile(**values)
    except (RecursionError, ValueError) as error:
        raise TextFileError(path, f"not TOML: {error}; write lines such as line_length = 37") from error
    except OptionError as error:
        raise TextFileError(path, str(error)) from error
