"""All of an owner's table events, in one order.

A batch adds one *chunk* for each owner, with a copy of the events of its changes, so the feed costs
a move almost nothing and outlives the tables. An owner's chunks have the positions 1, 2, 3 and so
on. On PostgreSQL, where commits end in any order, a chunk is written with a negative position, and
is numbered later by whoever first wants to read it.
"""
