"""Models, their training and their predictions."""
