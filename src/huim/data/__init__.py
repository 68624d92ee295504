"""The nouns that every stage shares: the catalogue of items, the baskets, and what a search found in them."""
