"""The sample recording, and the small models that the recipes in training/ make."""

from pathlib import Path

FOLDER = Path(__file__).parent
SAMPLE = FOLDER / "sample.flac"
