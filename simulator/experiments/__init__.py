"""Seeded, steppable, rewindable processes: everything that the window shows is one of these."""
