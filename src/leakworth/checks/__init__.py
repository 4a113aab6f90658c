"""Model-free checks. Each takes a `Table` and a `Fold`, and returns findings or raises `CheckSkippedError`."""
