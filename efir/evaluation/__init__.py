"""Scores a transcript against a reference."""
