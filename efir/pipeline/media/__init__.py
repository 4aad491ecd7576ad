"""Any broadcast file in, 16 kHz mono on the media's own timeline out."""

from efir.pipeline.media.reader import MediaReader

__all__ = ["MediaReader"]
