"""`croupier/Blackjack-v1`: rounds that Numba plays on the simulator's rule tables.

The words `house`, `card`, `hand`, `ending` and `running` are those of the simulator's glossary.

game.py      the tables that the kernels read, built once for each choice of settings
shoes.py     the state of one table, and its shoe and count
rounds.py    the order of a round, which stops at each decision
features.py  the layout of an observation
steps.py     the kernels that the environments call
pit.py       the tables of one environment, and how they are seeded and reset
single.py    the environment for `gymnasium.make`
vector.py    the environment for `gymnasium.make_vec`
"""
