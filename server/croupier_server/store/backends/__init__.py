"""The databases, and all of the store's SQL.

`database.py` is the interface that `sqlite/` and `postgres/` implement, and `rows.py` names what
passes through it. A statement that both databases understand is written once, in a `*_sql.py`
module, with `?` for each parameter. Only a batch's locks and writes differ between the two.
"""
