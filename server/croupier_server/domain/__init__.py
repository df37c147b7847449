"""The games in plain Python: no gRPC, protobuf, SQL, clock or global randomness."""
