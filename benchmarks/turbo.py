"""faster-whisper at its fastest, as a whole command: `turbo.py MODEL_FOLDER THREADS MEDIA`."""

import sys

sys.modules["torch"] = sys.modules["transformers"] = None  # its users need neither, and it would import both

from faster_whisper import BatchedInferencePipeline, WhisperModel  # noqa: E402

folder, threads, media = sys.argv[1:]
pipeline = BatchedInferencePipeline(WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=int(threads)))
segments, _ = pipeline.transcribe(media, language="uk", beam_size=1, temperature=0, word_timestamps=True)
for segment in segments:
    print(segment.text)
