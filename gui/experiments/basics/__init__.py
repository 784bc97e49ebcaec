"""The Basics tab."""
