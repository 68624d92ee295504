"""What an answer means: measures, advice, explanations and rules, all computed from the baskets."""
