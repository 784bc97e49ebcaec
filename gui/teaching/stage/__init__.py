"""The stage on which a lesson is projected: its words, its mathematics and a view or two."""
