"""Pictures and drawings, written to files."""
