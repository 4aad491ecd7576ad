"""faster-whisper at its fastest, as a whole command: `whisper MODEL_FOLDER THREADS MEDIA RESULT`."""

import json
import sys
from pathlib import Path

sys.modules["torch"] = sys.modules["transformers"] = None  # its users need neither, and it would import both

import av  # noqa: E402
from faster_whisper import BatchedInferencePipeline, WhisperModel  # noqa: E402

# It passes an argument that PyAV has dropped.
av.open = lambda *arguments, metadata_errors=None, real=av.open, **options: real(*arguments, **options)

folder, threads, media, result = sys.argv[1:]
pipeline = BatchedInferencePipeline(WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=int(threads)))
segments, _ = pipeline.transcribe(media, language="uk", beam_size=1, temperature=0, word_timestamps=True)
Path(result).write_text(json.dumps({"turns": [{"text": segment.text} for segment in segments]}))
