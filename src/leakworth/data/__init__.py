"""Reading and writing, what each column is, and the one table."""
