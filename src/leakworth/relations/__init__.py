"""The ways in which rows are related, one to a file."""
