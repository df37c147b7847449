"""Planning: indices, effects of removal and bet ramps. docs/design/analysis.md gives the method.

`leans`, `curves` and `indices` need NumPy, so only workers import them.

lean     How much richer the unseen cards are than a new shoe's, as a running count per unseen
         deck. It is the true count of a balanced system, and what an unbalanced one stands for.
curve    For one decision, what one action gains over the chart's, at each of a row of leans.
crossing The count at which a curve passes through 0. The index is the nearest whole count.
gain     A curve summed over the counts beyond its index, weighted by their odds and their bets.
"""
