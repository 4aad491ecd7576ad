"""Makes a word's alternatives fit to take its place."""

from dataclasses import replace

from efir.folding import folded_words
from efir.postprocessor.spelling import repaired
from efir.transcript import Alternative, Word


def with_shown_alternatives(word: Word) -> Word:
    """Mended, with the capital that the word has, and without any that now reads as the word does."""
    if not word.alternatives:
        return word
    is_capital, own = word.text.lstrip("«")[0].isupper(), (folded_words(word.text), folded_words(word.spoken))
    shown: dict[str, float] = {}
    for text, score in word.alternatives:
        text = repaired(text, word.language)
        if folded_words(text) not in ([], *own):
            text = text[0].upper() + text[1:] if is_capital else text
            shown[text] = round(shown.get(text, 0) + score, 3)
    return replace(word, alternatives=tuple(Alternative(*pair) for pair in sorted(shown.items(), key=lambda p: -p[1])))
