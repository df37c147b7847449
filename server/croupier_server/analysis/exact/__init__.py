"""Exact values of hands, rules and charts. `api` has the entry points.

The order of cards does not matter, so `draws.py` numbers each set of cards once. `standing.py`
values standing, and `best_play.py` then values every move in one pass from the highest totals down.
`splits.py` values a split as a weighted sum of single hands. The tests check all this against
published figures, and against a plain recursion under random rules.

Glossary
--------
card        Its points: 1 for the ace, up to 10 for any ten or face card. Arrays are indexed by
            card, so their place 0 is unused and holds 0.
shoe        How many of each card are unseen.
draw        Some cards without their order, such as {A, 4, 4}, numbered in `draws.py`.
start       The cards that a hand began with. Each hand that it can become is the start plus a draw.
holding     What the rules can tell about a hand: its total, whether it is a pair, and so on.
move        An action, as a number that a kernel can use.
value       What a hand gains on average, in initial bets.
payback     What comes back to the player: 2 for a win, 1 for a push, 0 for a loss. It is the value
            plus the stake. A bust pays back nothing, so sums of paybacks can leave busts out.
refund      What comes back although the dealer has a natural.
showdown    What a standing hand is paid against each total that the dealer may end on. All hands
            of 16 or less share one, for instance, unless the dealer chases.
threat      How much of a hand's best payback the dealer takes away: 2 by beating it, 1 by a tie.
step        One hand that the dealer draws to, given as an earlier step plus one card.

A worked hand
-------------
The player has ten and six against a ten, and the unseen cards are 4, 5, 7, T and T.

Standing on 16 pays back 2 less the threat, which is a sum over the hands that the dealer draws to:

    dealer holds   chance   next cards that beat 16    threat
    T              1        7, T, T of five            1 * 2 * 3/5 = 1.2
    T 4            1/5      5, 7 of four               1/5 * 2 * 2/4 = 0.2
    T 5            1/5      4 of four                  1/5 * 2 * 1/4 = 0.1

So the payback is 2 - 1.5, and the value, with the stake taken off, is -0.5. That is `standing.py`.

Two cards do not bust the hand. By the same kind of sum, standing on {4} pays back 3/2, and on {5}
23/12. Each comes with chance 1/5, so a hit pays back 41/60, and its value is -19/60. A double
takes the same card for twice the stake. That is `best_play.py`.

>>> from croupier_server.analysis.exact.api import hand_values
>>> from croupier_server.domain.blackjack.rules import VEGAS
>>> result = hand_values(VEGAS, hand=(10, 6), up=10, unseen=(0, 0, 0, 1, 1, 0, 1, 0, 0, 2))
>>> {str(action): round(60 * value, 9) for action, value in result.values.items()}
{'stand': -30.0, 'hit': -19.0, 'double': -38.0}

Two conventions
---------------
Under a peek, a kernel counts a dealer natural as a push, and its caller divides by the chance of
no natural. That gives the value of a hand that is known to face none, while the kernel may still
treat the hole card as if it were dealt after the player's cards, at the shoe's plain odds.

A value is NaN where some line of play runs out of cards. NaN spreads through every sum that needs
it, and the caller turns it into a refusal.
"""
