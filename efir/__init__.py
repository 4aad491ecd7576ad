"""Efir transcribes Ukrainian broadcast archives."""

import os

# Both libraries report usage by default, and read these only when first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
