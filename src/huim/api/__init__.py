"""The public verbs. Each reads, asks the stages below it, and returns a class from `results`."""
