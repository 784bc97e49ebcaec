"""The Basics tab's experiments."""
