"""The order of stages, from media to transcript."""
