"""Punctuates and writes new words so that they go on from those that are final."""

from collections.abc import Sequence
from dataclasses import replace

from efir.knowledge.lexicon import Lexicon
from efir.postprocessor.turns import RUN_PAUSE_MS, postprocess
from efir.punctuation.fusion import fused
from efir.punctuation.punctuator import Punctuator
from efir.settings import Settings
from efir.transcript import Turn, Word


def written_after(
    said: Sequence[Word],
    speaker: str,
    fresh: Sequence[Turn],
    punctuator: Punctuator | None,
    lexicon: Lexicon,
    settings: Settings,
) -> list[Turn]:
    """The last final word is `speaker`'s. It goes through the postprocessor again: the "о" of "о 5:30" matters."""
    goes_on = (
        bool(said and fresh) and fresh[0].speaker == speaker and fresh[0].start_ms - said[-1].end_ms < RUN_PAUSE_MS
    )

    def written(lead: Word | None) -> list[Turn]:
        def punctuate(runs: list[Turn]) -> list[Turn]:
            if punctuator:
                runs = [fused(punctuator, run, said if goes_on and not place else ()) for place, run in enumerate(runs)]
            return [replace(runs[0], words=(lead, *runs[0].words)), *runs[1:]] if lead and runs else runs

        return list(postprocess(fresh, punctuate, lexicon, numbers=settings.numbers == "digits"))

    if not goes_on or said[-1].ends_sentence:
        return written(None)
    start_ms = min(said[-1].end_ms, fresh[0].start_ms) - 1
    lead = replace(said[-1], start_ms=max(0, start_ms), end_ms=max(0, start_ms), alternatives=())
    turns = written(lead)
    if turns and turns[0].words[0].end_ms != lead.end_ms:  # it was made one word with the next, but is out already
        turns = written(replace(lead, text="та", spoken="та"))
    rest = turns[0].words[1:] if turns else ()
    return [replace(turns[0], words=rest), *turns[1:]] if rest else turns[1:]
