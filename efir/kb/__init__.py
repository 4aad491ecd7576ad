"""The data and knowledge base."""

from efir.kb.archive import Archive, Recording

__all__ = ["Archive", "Recording"]
