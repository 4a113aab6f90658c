"""Model-free checks. Each takes a `Dataset` and a `Fold`, and returns findings or raises `CheckSkippedError`."""
