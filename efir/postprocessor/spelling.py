"""Mends what the recognizer's vocabulary makes it misspell."""

import re

from efir.folding import AS_CYRILLIC, AS_LATIN

UNKNOWN = "<unk>"
CYRILLIC = re.compile("[а-яёіїєґ]", re.IGNORECASE)
LATIN = re.compile("[a-zà-öø-ž]", re.IGNORECASE)

# The model also starts a word in one alphabet and ends it in the other; its letters then stand for their sounds.
_SOUNDS = dict(
    zip("abcdefghijklmnopqrstuvwyzáàäéèíóöúüýčšžřň", "абкдефггійклмнопкрстуввизаааееіооуюичшжрн", strict=True)
)
_SOUNDS |= {"x": "кс"}
_BY_SOUND = str.maketrans(_SOUNDS | {latin.upper(): cyrillic.capitalize() for latin, cyrillic in _SOUNDS.items()})
_LETTERS = re.compile(r"[^\W\d_]+")
# A Latin name with a Cyrillic ending, such as YouTubeі, keeps both behind an apostrophe.
_NAME_AND_ENDING = re.compile("([A-Za-z]{4,})([а-яіїє]{1,3})")

_APOSTROPHE = re.compile(rf"(?<=[бпвмфрдзнткхгжшс]){UNKNOWN}(?=[яюєї])|(?<=[a-z]){UNKNOWN}(?=[a-z])", re.IGNORECASE)
_INNER_YO = re.compile(rf"(?<=[а-я]){UNKNOWN}(?=[а-я])", re.IGNORECASE)
# At a word's edge the unknown sign is usually a quotation mark; these few Russian stems take ё there.
_FINAL_YO = re.compile(rf"(\b(?:ещ|вс|е|не|мо|тво|сво)|\b(?:жиль|бель|сырь|ружь|копь|чь|пить)){UNKNOWN}", re.IGNORECASE)
_INITIAL_YO = re.compile(rf"^{UNKNOWN}(?=лк|лоч|ж\b|ж[иа]|мк|рз|рш|кн)")
_BETWEEN_MARKS = re.compile(r"[^\w№$€£₴]*+(.*[\w%$€£₴])", re.DOTALL)
_NUMBER_SIGN = re.compile(r"^No(?=\d)")


def repaired(text: str, language: str) -> str:
    """The word without `<unk>`, and with one alphabet in each of its parts. It is empty if nothing else was there."""
    text = _NUMBER_SIGN.sub("№ ", text)
    if UNKNOWN in text:
        text = _APOSTROPHE.sub("'", text)
        if language == "ru":
            text = _INITIAL_YO.sub("ё", _FINAL_YO.sub(r"\1ё", _INNER_YO.sub("ё", text)))
        text = re.sub(rf"(?<=\d)(?:{UNKNOWN})+(?=\d)", "–", text).replace(UNKNOWN, "")
    if CYRILLIC.search(text) and LATIN.search(text):
        text = _LETTERS.sub(lambda letters: _in_one_alphabet(letters[0], language), text)
    return text


def spoken_form(text: str) -> str:
    """The word without capitals or the marks around it."""
    word = _BETWEEN_MARKS.match(text)
    return word[1].lower() if word else ""


def _in_one_alphabet(letters: str, language: str) -> str:
    cyrillic, latin = len(CYRILLIC.findall(letters)), len(LATIN.findall(letters))
    if not cyrillic or not latin:
        return letters
    if LATIN.search(letters.translate(AS_CYRILLIC)):
        if name := _NAME_AND_ENDING.fullmatch(letters):
            return f"{name[1]}'{name[2]}"
        if latin > cyrillic and not CYRILLIC.search(as_latin := letters.translate(AS_LATIN)):
            return as_latin
        letters = letters.translate(_BY_SOUND)
    letters = LATIN.sub("", letters.translate(AS_CYRILLIC))
    return letters.replace("і", "и").replace("І", "И") if language == "ru" else letters
