"""The Croupier SDK."""
