"""From bytes and objects to a `Table`, or straight to baskets where the format holds them."""
