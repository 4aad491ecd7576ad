"""Captions for a stream, while it is spoken."""
