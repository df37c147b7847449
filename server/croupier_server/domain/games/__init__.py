"""Any card game: cards in piles, who sees them, and plays made of steps."""
