"""Unattended batch runs."""
