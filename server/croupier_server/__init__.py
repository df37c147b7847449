"""The Croupier server: a dealer as a service, over gRPC."""
