"""The language of a turn. Told the wrong one, Whisper translates, so the user's choice is only a prior."""

from collections.abc import Mapping

from efir.settings import MAIN_LANGUAGES

SHORT_TURN_MS = 2000  # on a word or two, the detector is often sure of the wrong language
UNSURE = 0.6  # below this, the best guess is hardly likelier than all the rest
# How many times likelier a usual language must sound than the expected one. On clear speech turbo gives 100.
EXPECTED_ODDS = 5
EXPECTED_ODDS_IN_DOUBT = 50
UNUSUAL_ODDS = 30  # small models often take Ukrainian for Polish or Belarusian, but seldom by this much


def choose_language(heard: Mapping[str, float], expected: str | None, duration_ms: int) -> str:
    """The likeliest language, given the detector's probabilities and what archives hold."""
    prior = {code: 1.0 if code in MAIN_LANGUAGES else 1 / UNUSUAL_ODDS for code in heard}
    if expected:
        in_doubt = duration_ms < SHORT_TURN_MS or max(heard.values()) < UNSURE
        prior[expected] = EXPECTED_ODDS_IN_DOUBT if in_doubt else EXPECTED_ODDS
    return max(heard, key=lambda code: heard[code] * prior[code])
