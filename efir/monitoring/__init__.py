"""Logs, health and metrics, for the server and the workers."""
