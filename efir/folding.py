"""Words without what cannot be heard, and the alignment of two runs of them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

WORD = re.compile(r"\d+(?:[.,:]\d+)+|[^\W_]+(?:'[^\W_]+)*")
_LATIN_SHAPES, _CYRILLIC_SHAPES = "aceiopxyïëABCEHIKMOPTXÏ", "асеіорхуїёАВСЕНІКМОРТХЇ"
AS_LATIN = str.maketrans(_CYRILLIC_SHAPES, _LATIN_SHAPES)
AS_CYRILLIC = str.maketrans(_LATIN_SHAPES, _CYRILLIC_SHAPES)
_PLAIN = str.maketrans({"’": "'", "ʼ": "'", "`": "'", "\u0301": None, "\u00ad": None})


def plain(text: str) -> str:
    """One Unicode form and one apostrophe, without stress marks."""
    return unicodedata.normalize("NFC", text).translate(_PLAIN)


def folded_words(text: str) -> list[str]:
    """The words without what cannot be heard: case, marks, hyphens, stress signs, ё and the apostrophe's shape."""
    return WORD.findall(plain(text).lower().replace("ё", "е"))


def aligned(reference: Sequence[str], heard: Sequence[str]) -> Iterator[tuple[int | None, int | None]]:
    """Pairs of positions, with None opposite an inserted or a deleted word."""
    from rapidfuzz.distance import Levenshtein  # slow to import, for a command that only searches

    for step in Levenshtein.opcodes(reference, heard, score_hint=0):  # without a hint, long texts take quadratic time
        said, written = range(step.src_start, step.src_end), range(step.dest_start, step.dest_end)
        yield from zip(said or [None] * len(written), written or [None] * len(said), strict=True)
