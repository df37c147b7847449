"""Cards, their notations, hands and decks."""
