"""Who may take how much of the server: each owner, and each of an owner's players.

Limits on what is stored are checked in the store, since they must hold across servers.

An owner is charged time for each step that its calls run on the event loop, and long work asks for
a turn between its pieces. It is charged bytes for a request until that is answered, and for a reply
until that is sent. Any cache whose entries a caller can make large is a `ByteCache`.

Owners *compete* for a minute after work has been done for two of them. Each message to a watcher is
then charged twice, to cover the transport's own work on it. That keeps a quiet owner's moves quick,
but slows a move on its way to a crowd, so an owner that is alone is charged once.

Refusing a call takes half the CPU of a move, and the caller then retries. So the refusals of an
owner with too many calls waiting are spaced out.
"""
