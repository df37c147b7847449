"""`croupier play`."""
