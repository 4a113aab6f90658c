"""What only the workflow's rules need."""
