"""Find look-ahead in feature code: remove the future, and see whether the past changes."""
