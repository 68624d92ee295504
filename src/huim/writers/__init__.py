"""Results out: text, workbooks and Parquet. `targets` and `visible` import nothing heavy."""
