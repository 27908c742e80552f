"""How work meets the machine: devices, locks, compiled loops and progress."""
