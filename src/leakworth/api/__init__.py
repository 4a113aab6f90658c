"""The public Python functions, and results that can show themselves."""
