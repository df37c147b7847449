"""Making changes, by group commit: many callers' commands share one database transaction.

command.py       a change as data, and idempotency.py its request id
scheduler.py     queues commands, and takes them from each owner in turn
policy.py        decides how large a batch is, and when it starts
committer.py     runs one batch and answers its callers
batch.py         reads all that the commands name at once, and collects their writes
transaction.py   is what one command sees of its batch, in memory
lock_waits.py    keeps the commands that found something locked

A command touches no database, so a batch takes one read and one write, and a command that fails
leaves nothing behind. If the database rejects a batch, as on a full disk, each command is tried
alone, so that a repeated request still gets its first reply.
"""
