"""The editor of the user's own lesson, and its drafts."""
