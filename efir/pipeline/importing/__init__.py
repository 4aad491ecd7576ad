"""Takes transcripts and subtitles that were made elsewhere into the archive."""
