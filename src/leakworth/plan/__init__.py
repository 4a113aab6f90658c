"""Folds, arms and repaired splits."""
