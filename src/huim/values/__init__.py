"""Amounts, dates and labels as people write them, read exactly."""
