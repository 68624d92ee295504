"""The search: arrays in, arrays out. It knows nothing of files, labels or Polars."""
