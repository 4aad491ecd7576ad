"""Whisper behind the recognizer protocol. Detection, decoding and alignment share one run of the encoder."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer

from efir.audio import Samples, crop, duration_ms
from efir.errors import ModelError, OptionError, first_line
from efir.knowledge.guide import Guide
from efir.progress import ProgressHook
from efir.recognizer.protocol import Wanted
from efir.recognizer.splice import Splice
from efir.recognizer.whisper.inventions import drop_inventions
from efir.recognizer.whisper.language import choose_language
from efir.recognizer.whisper.loops import collapse_loops, token_limit
from efir.recognizer.whisper.weights import prepare
from efir.recognizer.whisper.words import Piece, draft_words
from efir.transcript import Span, Word

MEL_FRAME_MS = 10
ENCODER_FRAME_MS = 20
MIN_TURN_MS = 100  # no word is shorter, and the alignment needs a few frames
SILENT_PEAK = 1e-4  # three steps of 16-bit audio
REPETITION_PENALTY = 1.2  # mild, as it falls on every earlier token and Cyrillic words share many


class EncodedTurn(NamedTuple):
    splice: Splice
    states: ctranslate2.StorageView | None  # [1, 1500, width]; None where there is nothing to hear
    expected_language: str | None


class Whisper:
    """Greedy int8 decoding of each speaker alone, in the language that they speak."""

    def __init__(self, model: str | None, *, language: str | None, streams: int, progress: ProgressHook) -> None:
        folder, self.model = prepare(model, progress)
        try:
            loaded = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=1, num_workers=streams)
        except Exception as error:  # the tokenizers library raises bare Exceptions
            cause = first_line(error)
            raise ModelError(
                f"cannot load Whisper from {folder} ({cause}); if it is in the cache, delete it"
            ) from error
        if not loaded.model.is_multilingual:
            raise ModelError(f"the Whisper model in {folder} knows only English; give a multilingual one")
        if language and language not in loaded.supported_languages:
            raise OptionError(f"Whisper does not know the language {language}; give a code such as uk, ru or en")
        self._network = loaded.model
        self._vocabulary = loaded.hf_tokenizer
        self._log_mel = FeatureExtractor(feature_size=loaded.model.n_mels)
        self._expected_language = language

    def guided(self, guide: Guide) -> Self:
        """CTranslate2's search takes no scores from outside."""
        return self

    def preprocess(self, samples: Samples) -> Samples:
        """Nothing is shared between turns: even the features are scaled by the loudest sound in them."""
        return samples

    def encode(self, chunk: Samples, turns: Sequence[Span], language: str | None = None) -> EncodedTurn:
        parts = [crop(chunk, turn) for turn in turns]
        states = self._states(np.concatenate(parts))
        return EncodedTurn(Splice(turns, map(duration_ms, parts)), states, language or self._expected_language)

    def _states(self, samples: Samples) -> ctranslate2.StorageView | None:
        if duration_ms(samples) < MIN_TURN_MS or np.abs(samples).max() < SILENT_PEAK:
            return None
        window = np.pad(samples, (0, self._log_mel.n_samples - len(samples)))
        features = np.ascontiguousarray(self._log_mel(window, padding=0)[None], np.float32)  # [1, mels, 3000]
        return self._network.encode(ctranslate2.StorageView.from_array(features))

    def decode(self, speeches: Sequence[EncodedTurn], is_wanted: Wanted = bool) -> list[list[Word]]:
        return [[] if turn.states is None else turn.splice.restored(self._words(turn)) for turn in speeches]

    def _words(self, turn: EncodedTurn) -> list[Word]:
        languages = {token.strip("<|>"): chance for token, chance in self._network.detect_language(turn.states)[0]}
        language = choose_language(languages, turn.expected_language, turn.splice.span.duration_ms)
        tokenizer = Tokenizer(self._vocabulary, multilingual=True, task="transcribe", language=language)
        tokens, no_speech = self._generate(turn, tokenizer, penalty=1)
        if (collapsed := collapse_loops(tokens)) != tokens:
            again, _ = self._generate(turn, tokenizer, REPETITION_PENALTY)
            tokens = again if again and collapse_loops(again) == again else collapsed
        drafts = draft_words(self._align(turn, tokenizer, tokens)) if tokens else []
        return [draft.to_word(turn.splice.span, language) for draft in drop_inventions(drafts, no_speech, languages)]

    def _generate(self, turn: EncodedTurn, tokenizer: Tokenizer, penalty: float) -> tuple[list[int], float]:
        """The text's tokens, and the probability that there is no speech."""
        (result,) = self._network.generate(
            turn.states,
            [[*tokenizer.sot_sequence, tokenizer.no_timestamps]],
            beam_size=1,
            repetition_penalty=penalty,
            max_length=2 * token_limit(turn.splice.span.duration_ms),  # CTranslate2 keeps half for earlier text
            return_no_speech_prob=True,
        )
        return [token for token in result.sequences_ids[0] if token < tokenizer.eot], result.no_speech_prob

    def _align(self, turn: EncodedTurn, tokenizer: Tokenizer, tokens: list[int]) -> list[Piece]:
        frames = turn.splice.span.duration_ms // MEL_FRAME_MS
        (result,) = self._network.align(turn.states, tokenizer.sot_sequence, [tokens], frames)
        # The path visits each token, then the end of the text. Reversed, it leaves each one's first frame.
        starts = {index: frame * ENCODER_FRAME_MS for index, frame in reversed(result.alignments)}
        probabilities = result.text_token_probs
        pieces, first = [], 0
        for text, group in zip(*tokenizer.split_tokens_on_unicode(tokens), strict=True):
            after = first + len(group)
            pieces.append(Piece(text, starts[first], starts[after], math.prod(probabilities[first:after])))
            first = after
        return pieces
