"""Find data leakage in machine-learning evaluations and measure what each leak is worth."""
