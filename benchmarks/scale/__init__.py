"""Times every command, route, format and page at three sizes."""
