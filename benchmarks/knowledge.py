"""What the search and a lexicon do to accuracy: python -m benchmarks.knowledge SHARED SET...

SHARED has `data` and the scorer `tools/score.py`. Only the first set is tried with lexicons and an own model.
"""

import sys
from pathlib import Path

from benchmarks.marks import score
from efir import Knowledge, Settings, Term, Transcriber
from efir.folding import folded_words
from efir.pipeline.teaching import language_models
from training.corpus import clips, documents
from training.decoding.names import as_terms, name_errors, names_in, unrelated_terms

SOUNDS = {"Black Sabbath": ("блек себет",)}


def main(shared: Path, sets: list[str]) -> None:
    _, own_model = language_models(documents(shared / "data", "uk-brown", "train"))["uk"]
    with (
        Transcriber(Settings(diarizer="efir")) as beam,
        Transcriber(Settings(diarizer="efir", search="greedy")) as greedy,
    ):
        for name in sets:
            entries = clips(shared / "data", name)
            paths, texts = [clip["audio"] for clip in entries], [clip["text"] for clip in entries]
            names = names_in(texts)
            terms = tuple(as_terms(names))
            others = tuple(unrelated_terms(shared / "data", texts))
            with_sounds = tuple(Term(term.text, SOUNDS.get(term.text, ())) for term in terms)
            runs = {"greedy": greedy, "beam": beam, "its names": beam.knowing(Knowledge(terms))}
            if with_sounds != terms:
                runs["its names, with a sounds-like"] = beam.knowing(Knowledge(with_sounds))
            runs["5,000 other names"] = beam.knowing(Knowledge(others))
            runs["both"] = beam.knowing(Knowledge(with_sounds + others))
            runs["a model of other text"] = beam.knowing(Knowledge((), {"uk": own_model}))
            runs = dict(list(runs.items())[: None if name == sets[0] else 2])
            print(f"{name}: {len(terms)} names")
            for label, transcriber in runs.items():
                transcripts = list(map(transcriber.transcribe, paths))
                pairs = zip(texts, transcripts, strict=True)
                wrong = sum(name_errors(folded_words(text), folded_words(one.text), names) for text, one in pairs)
                scores = score(shared, name, paths, transcripts)
                figures = ", ".join(f"{key} {scores[key]}" for key in ("wer", "confidence_auc", "f1_overall"))
                print(f"  {label}: {figures}, errors in names {wrong}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
