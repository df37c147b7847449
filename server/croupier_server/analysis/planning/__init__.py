"""Planning: indices, effects of removal and bet ramps.

Start with `planner.py`. It sends the workers one job for each up card or removed card, so that
exact work can be cancelled and callers take turns. `count_distribution`, `curves`, `indices` and
`ramp` need NumPy, so only workers import them.

Finding indices
---------------
A count implies an average shoe, in which each card is scarcer or commoner in proportion to its
tag. The planner solves 21 such shoes exactly, and reads each hand from those solutions at its own
count. An index is for a half-dealt shoe, but the solved shoes have their full size: only the count
of the dealt half is known, so the next cards have the odds of a whole shoe with that bias. For an
unbalanced system, an action's gain is averaged over the depths at which each running count comes
up. The tests compare the crossings with an independent calculation, and with real half-dealt shoes.

The frequency of each count comes from a normal distribution, at 24 depths down to the cut card. It
decides which indices are reached, and weights the gains. It allows for `spots`, `leave_at` and
sitting out only through the stakes, and ignores `enter_at`, other players, an estimated count and
an ace side count. A plan's final figures come from simulated shoes instead.

Choosing the ramp
-----------------
A Whittaker smoother weighs each count's mean by its rounds, so a rare count follows its neighbours'
trend. Isotonic regression then keeps the bets from falling as the count rises. `short_ramps.py`
searches the ramps, and the tests compare it with an exhaustive search.
"""
