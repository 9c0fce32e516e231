"""Steps that rebuild the derived tables after a write."""
