"""What each plot shows: its rows, colours and labels. The page's template and Plotly both draw from these."""
