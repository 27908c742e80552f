"""From snapshots to three standardised blocks that share nothing, and a summary of what they can support."""
