"""gRPC: thin servicers, their conversions, and one error boundary."""
