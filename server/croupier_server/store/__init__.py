"""What is kept, and how it changes.

A change is a `Command`. The `scheduler` gathers commands into a `batch`, which reads all that they
name at once, runs each in a `transaction` in memory, and writes the result at once. `sqlite/` and
`postgres/` supply that one read and one write, behind the interface in `database`.
"""
