"""OpenAI's Whisper as the second recognizer, through faster-whisper and CTranslate2."""

from efir.recognizer.whisper.recognizer import Whisper
from efir.recognizer.whisper.weights import prepare

__all__ = ["Whisper", "prepare"]
