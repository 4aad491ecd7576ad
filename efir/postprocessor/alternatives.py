"""Makes a word's alternatives fit to take its place."""

from collections import defaultdict
from dataclasses import replace

from efir.folding import folded_words
from efir.knowledge.lexicon import Lexicon
from efir.postprocessor.spelling import repaired
from efir.postprocessor.written import normalize
from efir.transcript import Alternative, Word


def with_shown_alternatives(word: Word, lexicon: Lexicon) -> Word:
    """Mended, with the capital that the word has, and without any that would be written as the word is."""
    if not word.alternatives:
        return word
    is_capital, own = word.text.lstrip("«")[0].isupper(), {_key(word.text), _key(word.spoken), ""}
    shown: dict[str, float] = defaultdict(float)
    for text, score in word.alternatives:
        parts = folded_words(text := repaired(text, word.language))
        term = lexicon.match(parts, word.language) if lexicon and parts else None
        text = term.text if term and term.length == len(parts) else text
        if _key(text) not in own:
            shown[text[0].upper() + text[1:] if is_capital and text.islower() else text] += score
    ranked = sorted(shown, key=shown.__getitem__, reverse=True)
    return replace(word, alternatives=tuple(Alternative(text, round(shown[text], 3)) for text in ranked))


def _key(text: str) -> str:
    return "".join(folded_words(normalize(text)))
