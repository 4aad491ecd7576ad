"""The HTTP API and the pages, over the same library as the commands."""
