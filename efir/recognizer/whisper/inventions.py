"""Whisper learned from subtitles, and over music or silence it writes what they said there."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from efir.recognizer.whisper.words import Draft

NO_SPEECH = 0.6  # OpenAI's threshold. large-v3-turbo gives about 0 whatever it hears, so it needs the other signs.
NO_SPEECH_OVER_MANY_WORDS = 0.85  # tiny gives up to 0.8 for a synthetic voice
LOW_LOG_PROBABILITY = -1.0  # a token's mean; OpenAI's threshold
GUESS_LOG_PROBABILITY = -3.0  # a lone "the" over rain had about -4; garbled true speech stays above -2
FEW_WORDS = 4  # inventions are short; a doubtful turn with more words is likelier to be hard speech
NO_LANGUAGE = 0.7  # the two likeliest together: speech wavers between two, music and noise among many
WEAK_OPENING = 0.4  # turbo began stock phrases over music and rain at 0.16 to 0.28, and a true "Дякую" at 0.97
MIN_LETTER_MS = 15  # fast speech takes about 50

# Both match lower-case text without marks.
CREDITS = re.compile(
    r"\b(субтитрувальни(ця|к)|(редактор субтитров|корректор) \w \w+|субтитры (сделал|создавал|делал|подогнал)а?"
    r"|(спасибо за )?субтитры (\w+ )?dimatorzok|dimatorzok|subtitles by|amara org)\b"
)
STOCK_PHRASES = re.compile(
    r"(дуже )?дякую( вам)?( за (перегляд|увагу))?|спасибо( за (просмотр|внимание))?"
    r"|(підписуйтес[ья]|подписывайтесь) на (наш |мій |мой )?канал|продолжение следует|далі буде"
    r"|you|bye|(thank you|thanks)( very much| so much)?( for watching)?|please subscribe"
    r"|(\w+ )?(музика|музыка|music)|оплески|аплодисменты"
)


def drop_inventions(drafts: Sequence[Draft], no_speech: float, languages: Mapping[str, float]) -> list[Draft]:
    """The words of a turn, without credits and without the sentences that the audio does not bear out.

    True speech may show any one sign, so a sentence goes on two. A stock phrase goes on one, or on a weak opening:
    once Whisper has begun it, the rest is certain whatever the audio.
    """
    few = len(drafts) <= FEW_WORDS
    speechless = no_speech > (NO_SPEECH if few else NO_SPEECH_OVER_MANY_WORDS)
    no_language = few and sum(sorted(languages.values())[-2:]) < NO_LANGUAGE
    kept: list[Draft] = []
    for sentence in filter(None, map(_before_credits, _sentences(drafts))):
        score = _log_probability(sentence)
        signs = sum((speechless, score < LOW_LOG_PROBABILITY, score < GUESS_LOG_PROBABILITY, _mistimed(sentence)))
        stock = STOCK_PHRASES.fullmatch(" ".join(map(_plain, sentence)))
        weak = signs > 0 or sentence[0].pieces[0].probability < WEAK_OPENING
        if signs + no_language < 2 and not (stock and weak):
            kept += sentence
    return kept


def _sentences(drafts: Sequence[Draft]) -> Iterator[Sequence[Draft]]:
    start = 0
    for end, draft in enumerate(drafts, 1):
        is_initial = re.fullmatch(r"\w\.", draft.text)
        if end == len(drafts) or (re.search(r"[.!?…]\W*$", draft.text) and not is_initial):
            yield drafts[start:end]
            start = end


def _before_credits(sentence: Sequence[Draft]) -> Sequence[Draft]:
    words = [_plain(draft) for draft in sentence]
    return next((sentence[:at] for at in range(len(words)) if CREDITS.match(" ".join(words[at:]))), sentence)


def _plain(draft: Draft) -> str:
    return " ".join(re.findall(r"\w+", draft.text.lower()))


def _log_probability(sentence: Sequence[Draft]) -> float:
    return fmean(math.log(piece.probability or math.ulp(0)) for draft in sentence for piece in draft.pieces)


def _mistimed(sentence: Sequence[Draft]) -> bool:
    """Whether half the words are too quick or too slow to say. A first piece may hold a true pause."""
    return 2 * sum(
        draft.pieces[-1].end_ms - draft.pieces[0].start_ms < MIN_LETTER_MS * len(_plain(draft))
        or draft.pieces[-1].end_ms - draft.pieces[0].end_ms > 2 * draft.longest_ms
        for draft in sentence
    ) >= len(sentence)
