"""Simulation: many rounds through real shoes. `plan` and `report` are plain Python, and `run`
brings in Numba. docs/design/analysis.md has a map of the files and one hand worked through them.

The words that the files share:

card     Its points, from 1 for an ace to 10. NO_CARD, which is 0, is a hole card not dealt.
piece    A share of a simulation's rounds, with its own random numbers, that any worker can play.
rack     64 shoes, shuffled and played side by side. Each shoe's place in it is a lane.
seat     One place at the table. The player's seats are spots; the rest are the other players'.
house    Everything that the kernels know of the rules and the strategy, as tables of numbers.
hand     The number of a `Holding` in those tables: a total, and whatever else the rules look at.
ending   The number of a finished hand's row of results, one for each way the dealer can finish.
outcome  What a whole round won, as one small number. `house.py` gives the code.
running  The running count, doubled so that half-point tags are whole numbers.
column   The count that the player bets and plays by, shifted to index a table.
machine  A lone player's round as states, where each card leads from one state to the next.
fork     A step of the machine that goes one of two ways by the count: an index play.
mark     How far one lane has got through the machine and its shoe, packed into one integer.
entered  Whether the shoe's count has reached `enter_at`. Until then its rounds are only watched.
ledger   A piece's rounds so far, counted by column and outcome. As plain Python it is a tally.
"""
