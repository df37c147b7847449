"""The contract: thin servicers and their conversions, behind one dispatch."""
