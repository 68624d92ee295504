"""Tables that are not a row for each item sold: a basket a row, a list in a cell, or a column for each item.

Each is unfolded into lines, which `sales` then reads like any others. A shape is only taken up on evidence
that lines of sales would not give, and a note says so.
"""
