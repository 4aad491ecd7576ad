"""The `evaluate` command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from efir.cli.messages import emit, printable

if TYPE_CHECKING:
    from efir.evaluation.scores import Score


def evaluate(
    path: Annotated[Path, Argument(metavar="TRANSCRIPT", help="A transcript in Efir's JSON.", readable=False)],
    references: Annotated[
        list[Path], Argument(metavar="REFERENCE...", help="Plain text, RTTM or Efir's JSON.", readable=False)
    ],
    collar: Annotated[
        float, Option(min=0, help="Seconds left out of DER around each reference boundary, half on each side.")
    ] = 0.0,
    as_json: Annotated[bool, Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """Score a transcript's words (WER) and speakers (DER) against references."""
    from efir.evaluation.references import read_reference, read_transcript, scored_words
    from efir.evaluation.scores import speaker_errors, word_errors
    from efir.exports.research import speaker_spans
    from efir.textfile import TextFileError

    transcript = read_transcript(path)
    results = []
    for source in references:
        words, speech = read_reference(source, [transcript.media.name, path.name])
        scores = {}
        if words:
            scores["wer"] = word_errors(words, scored_words(transcript.text))
        if speech:
            scores["der"] = speaker_errors(speech, list(speaker_spans(transcript)), collar)
            if not scores["der"].total:
                raise TextFileError(source, f"no speech is left to score with a collar of {collar:g} s")
        results.append((str(source), scores))
    if as_json:
        rows = [
            {"reference": source} | {name: _fields(score) for name, score in scores.items()}
            for source, scores in results
        ]
        emit(json.dumps(rows, ensure_ascii=False) + "\n")
    else:
        emit("\n".join(_table(*result) for result in results))


def _fields(score: "Score") -> dict[str, float]:
    return {"percent": round(score.percent, 2), score.unit: score.total, **score.errors}


def _table(source: str, scores: dict[str, "Score"]) -> str:
    lines = [printable(source)]
    for name, score in scores.items():
        digits = 2 if score.unit == "seconds" else 0
        whole = f"{sum(score.errors.values()):>11.{digits}f} of {score.total:.{digits}f} {score.unit}"
        lines.append(f"  {name.upper():<15}{score.percent:>7.2f}%{whole}")
        lines.extend(
            f"    {kind.replace('_', ' '):<13}{amount / score.total:>8.2%}{amount:>11.{digits}f}"
            for kind, amount in score.errors.items()
        )
    return "\n".join(lines) + "\n"
