"""Efir beside the tools that its users could pick instead."""
