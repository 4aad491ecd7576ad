"""Finds the units of Parakeet's encoder that Ukrainian, Russian and English speech leaves idle."""
