"""A table with one line per item sold: the plan for reading it, its lines, and their baskets."""
