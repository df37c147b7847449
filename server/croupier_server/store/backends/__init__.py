"""The databases, and all of the store's SQL.

`database.py` is the interface that `sqlite/` and `postgres/` implement, and `rows.py` names what
passes through it. A statement that both databases understand is written once, in a `*_sql.py`
module, with `?` for each parameter. Only a batch's locks and writes differ between the two.

    things                   a row for each deck, hand, table or game, however long its history
    events                   a row for each change to a table or game
    requests                 each request id's reply
    feed                     for each batch and owner, a copy of its events
    holdings, seatings       which hands hold a deck's cards, and where a player sits
    arrivals                 the event from which a player's tokens read
    counts                   each owner's things and bytes, so that a quota needs no counting
    owners, api_keys         quotas, and the digests of keys
    signing_key              the key that signs proofs, which every backup therefore has
    earlier_keys             the public half of each key that was rotated out
    restores                 a salt for the tokens' secret, so that no token outlives a restore
    revocations, retention   see the `*_sql.py` modules of those names

Every index slows the moves. So only the events that name a deal or shoe are indexed, a round is
found by bisection, and the feed is searched for a table's id.
"""
