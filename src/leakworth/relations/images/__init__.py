"""Find images that are copies of each other, or photographs of one subject."""
