"""From users' files and arrays to runs of (time, site) snapshots. Nothing here unpickles anything."""
