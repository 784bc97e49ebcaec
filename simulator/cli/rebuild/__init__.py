"""Making the digits and trained models in assets/ again."""
