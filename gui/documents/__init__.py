"""The user's work: opening, listing, undoing, saving, autosaving and recovering it."""
