"""Recipes for the punctuation taggers: see docs/training.md."""
