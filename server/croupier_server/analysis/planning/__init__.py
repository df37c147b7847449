"""Planning: indices, effects of removal and bet ramps. docs/design/analysis.md gives the method.

`leans`, `curves`, `indices` and `ramp` need NumPy, so only workers import them.

lean     How much richer the unseen cards are than a new shoe's, as a running count per unseen
         deck. For a balanced system it is the true count. For an unbalanced one it is the true
         count that the tags would give if they were shifted to add up to 0.
curve    For one decision, what one action gains over the chart's, as a function of the lean.
crossing The count at which a curve passes through 0. The index is the nearest whole count.
gain     A curve summed over the counts beyond its index, weighted by their odds and their bets.
"""
