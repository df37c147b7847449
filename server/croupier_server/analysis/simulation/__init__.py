"""Simulation: many rounds through real shoes.

`plan.py` divides the rounds into pieces, each with random streams from the seed and its own number.
`report.py` adds the pieces' whole-number tallies, which is exact in any order, and only then
applies the bets. Those two and `risk.py` are plain Python. The other modules need Numba, so only
workers import them.

Read `one_round.py` and `one_shoe.py` first, which play card by card. The fast path is `machine.py`,
which turns a lone player's round into a state machine, and `lockstep.py`, which steps 64 shoes
through it together. Splits and insured rounds go back to `one_round.py`. So does every round if
there are other players or spots, or if fewer than eight cards lie behind the cut card.

The tests play the same shoes here and at a real table under random rules, and every round must
settle alike.

A worked hand
-------------
A new `vegas` shoe starts T 5 6 T 4 3, and a lone player counts Hi-Lo with the Illustrious 18. The
kernels double the running count, so that half-point tags are whole.

    card          count   `one_round.py` looks up        the machine's state is then
    T, player     -2                                     holds a ten
    5, hole        0                                     holds a ten, with a 5 in the hole
    6, player      2      two_cards: hard 16             hard 16, with a 5 in the hole
    T, dealer      0      choices, then by_count: HIT    hits 16, and the dealer has 15
    4, player      2      with_card: hard 20, STAND      stands on 20, and the dealer has 15
    3, dealer      4      dealer_draws: no; nets: BET    the outcome PUSH + BET

The choice to hit is made at a running count of -1, since the player has not seen the 5. The machine
takes it off at a branch. Either way, the histogram gains one round with that outcome at count 0,
where the bet was made.
"""
