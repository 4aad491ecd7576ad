"""Fetching, converting, caching and running models, for every stage."""
