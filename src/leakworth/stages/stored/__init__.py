"""The files that stages hand to each other. Each kind has a module, so that a stage depends only on its own."""
