"""What the verbs return. The classes are thin: `analysis` counts for them, and `writers` shows them."""
