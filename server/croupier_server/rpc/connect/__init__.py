"""The dispatch over plain HTTP, in the Connect protocol: https://connectrpc.com/docs/protocol."""
