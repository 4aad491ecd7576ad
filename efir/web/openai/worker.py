"""The process that holds the models for requests. A message is a file with its fields, or null to give that up."""

import os
from dataclasses import replace
from functools import lru_cache, partial
from threading import Event, Thread

from efir.errors import MediaError, cause_of
from efir.kb import Archive
from efir.knowledge import Knowledge
from efir.knowledge.terms import typed_term
from efir.pipeline.ingest.link import Parent
from efir.pipeline.stages import Stages
from efir.pipeline.transcriber import Transcriber
from efir.progress import Progress, ProgressHook, ignore_progress
from efir.settings import Settings
from efir.web.openai.answers import answer
from efir.web.openai.fields import Fields

KEPT_GUIDES = 4  # each holds a lexicon's inflected forms, which take a while to make


class _Shared(Transcriber):
    """Says when it loads its models, which may take any time, and lends them to requests."""

    def __init__(self, settings: Settings, parent: Parent) -> None:
        super().__init__(settings)
        self._parent = parent
        self._kept: dict[tuple[str | None, str], Transcriber] = {}  # the last used comes last

    def load(self, progress: ProgressHook = ignore_progress) -> Stages:
        self._parent.tell("loading", 0)
        stages = super().load()
        self._parent.tell("progress", 0, 0)
        return stages

    def expecting(self, language: str | None, knowledge: Knowledge) -> Transcriber:
        key = language, knowledge.digest
        self._kept[key] = self._kept.pop(key) if key in self._kept else self.knowing(knowledge, language)
        if len(self._kept) > KEPT_GUIDES:
            del self._kept[next(iter(self._kept))]
        return self._kept[key]


def main() -> None:
    parent, given_up = Parent(), Event()
    archive, shared = Archive(parent.home), lru_cache(1)(partial(_Shared, parent=parent))

    def report(step: Progress) -> None:
        if given_up.is_set():
            raise MediaError("the request was given up")
        parent.tell("progress", 0, step.done)

    def work(path: str, fields: Fields) -> None:
        try:
            settings, knowledge = parent.settings, archive.knowledge()
            language = fields.expected or settings.language
            if settings.recognizer == "whisper":  # it is loaded for one language
                settings = replace(settings, language=language)
            knowledge = replace(knowledge, terms=(*knowledge.terms, *map(typed_term, fields.keywords)))
            transcript = shared(settings).expecting(language, knowledge).transcribe(path, report)
            parent.tell("finished", 0, answer(transcript, fields))
        except MediaError as error:
            parent.tell("refused", 0, str(error))
        except Exception as error:
            parent.tell("halted", 0, cause_of(error))

    for message in parent.messages():
        if message is None:
            given_up.set()
        else:
            given_up.clear()
            Thread(target=work, args=(message[0], Fields.model_construct(**message[1])), daemon=True).start()
    os._exit(0)  # at once: the server is gone, and a thread may hang


if __name__ == "__main__":
    main()
