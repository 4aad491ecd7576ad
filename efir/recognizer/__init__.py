"""Speech to words: Parakeet and Whisper behind one protocol."""
