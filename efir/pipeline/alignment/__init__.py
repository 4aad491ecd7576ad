"""Word times for an existing script."""
