"""Generated data whose leaks are known, and the experiments on it."""
