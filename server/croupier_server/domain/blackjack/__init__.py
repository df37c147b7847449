"""Blackjack tables: rules, seats, shoes, rounds and what players may see of them."""
