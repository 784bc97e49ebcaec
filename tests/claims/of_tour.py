"""What each live step of tour shows, and the answer to its question, by its title."""

from tests.claims.outcomes import dreamt, lowest, matched, on_the_ring, repaired

CLAIMS = {
    "Welcome": (lambda _, end: lowest(end) and "seen from" in end.experiment.verdict()),
    "Every number can be checked": (
        lambda _, one, end: one.z == 1.5 and end.total_variation < 0.05
    ),
    "It learns": (matched),
    "It remembers": (repaired),
    "It dreams": (dreamt),
    "Now it is yours": (on_the_ring),
}
# Where the words speak of most runs, the one that the class sees should be among those.
AS_STAGED = {}
ANSWERS = {}
TRIES = {  # beside those in of_tries.py
    "press V, or the button below, to see every panel. Space plays, → steps and R starts over.": (
        None
    ),
}
