"""Metrics, intervals, and what each leak is worth."""
