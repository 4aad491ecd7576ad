"""Full-text search over the transcripts that are shown."""
