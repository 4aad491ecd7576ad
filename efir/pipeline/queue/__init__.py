"""Batch work spread over machines, with Procrastinate on PostgreSQL."""
