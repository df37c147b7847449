"""Every request, built once for both clients. A function here becomes a method of each.

A function's first argument is the client or handle that the method belongs to. It returns a
`Call`, which says what to send and what to make of the reply, and sends nothing itself.
"""
