"""Ways to play blackjack: strategy charts, counting systems and bet ramps."""
