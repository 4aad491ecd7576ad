"""Gives a capital to a rare word that can only be a person's name."""

from dataclasses import replace

from efir.knowledge.dictionary import LANGUAGES, PEOPLE, is_name
from efir.knowledge.ngrams import shipped
from efir.transcript import Word

RARE = 1e-6  # the punctuator knows commoner names, and the dictionary takes some common words for names alone


def with_name_capital(word: Word) -> Word:
    if word.language not in LANGUAGES or not word.text.islower() or shipped(word.language).chance(word.spoken) > RARE:
        return word
    if not is_name(word.spoken, word.language, PEOPLE):
        return word
    return replace(word, text=word.text.replace(word.spoken, word.spoken[0].upper() + word.spoken[1:], 1))
