"""The `evaluate` command."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from efir.cli.messages import emit, printable
from efir.errors import OptionError

if TYPE_CHECKING:
    from efir.evaluation.marks import MarkScores
    from efir.evaluation.scores import Score


def evaluate(
    path: Annotated[Path, Argument(metavar="TRANSCRIPT", help="Efir's JSON, or plain text in .txt.", readable=False)],
    references: Annotated[
        list[Path], Argument(metavar="REFERENCE...", help="Plain text, RTTM or Efir's JSON.", readable=False)
    ],
    collar: Annotated[
        float, Option(min=0, help="Seconds left out of DER around each reference boundary, half on each side.")
    ] = 0.0,
    as_json: Annotated[bool, Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """Score a transcript's words (WER), punctuation (F1) and speakers (DER) against references."""
    from efir.evaluation.marks import score_marks
    from efir.evaluation.references import read_reference, read_scored
    from efir.evaluation.scores import speaker_errors, word_errors
    from efir.textfile import TextFileError

    if not math.isfinite(collar):
        raise OptionError(f"--collar must be a number of seconds, not {collar}")
    heard, name = read_scored(path)
    rows, tables = [], []
    for source in references:
        words, speech, marks = read_reference(source, [name, path.name])
        scores = {}
        if words:
            scores["wer"] = word_errors(words, heard.words or [])
        if speech and heard.speech is not None:
            scores["der"] = speaker_errors(speech, heard.speech, collar)
            if not scores["der"].total:
                raise TextFileError(source, f"no speech is left to score with a collar of {collar:g} s")
        if not scores:
            raise TextFileError(path, "plain text has no speakers to score; give the transcript's JSON")
        row: dict[str, object] = {"reference": str(source), **{key: _fields(each) for key, each in scores.items()}}
        table = _table(str(source), scores)
        if any(word.mark for word in marks):
            found = score_marks(marks, heard.marks)
            row["punctuation"], table = _mark_fields(found), table + _mark_table(found)
        rows.append(row)
        tables.append(table)
    emit(json.dumps(rows, ensure_ascii=False) + "\n" if as_json else "\n".join(tables))


def _fields(score: Score) -> dict[str, float]:
    return {"percent": round(score.percent, 2), score.unit: score.total, **score.errors}


def _table(source: str, scores: dict[str, Score]) -> str:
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


def _mark_fields(scores: MarkScores) -> dict[str, object]:
    fields = {
        name: {key: round(getattr(tally, key), 2) for key in ("precision", "recall", "f1", "wanted")}
        for name, tally in scores.tallies.items()
    }
    return {**fields, "macro_f1": round(scores.macro_f1, 2), "ser": round(scores.slot_error_rate, 2)}


def _mark_table(scores: MarkScores) -> str:
    lines = [f"  {'Punctuation':<15}{'F1':>8}{'precision':>11}{'recall':>9}{'of':>7}"]
    lines.extend(
        f"    {name:<13}{tally.f1:>7.2f}%{tally.precision:>10.2f}%{tally.recall:>8.2f}%{tally.wanted:>7}"
        for name, tally in scores.tallies.items()
        if tally.wanted or tally.written
    )
    lines.append(f"  {'SER':<15}{scores.slot_error_rate:>7.2f}%")
    return "\n".join(lines) + "\n"
