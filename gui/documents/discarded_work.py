"""What a change takes away from a document, and so what has to be kept and said."""

from dataclasses import dataclass, replace

from gui.documents.document import Document, Progress, is_worth_keeping, next_serial
from gui.runtime.run_changes import ChangeCause, Changed
from gui.runtime.running_time import Activity
from simulator.core.events import Event, SetParameters, SetTwin
from simulator.core.recording import Restart
from simulator.core.timeline import Change

_FEW_STEPS = 10  # that nobody misses


@dataclass(frozen=True)
class DiscardedWork:
    """What one change has dropped."""

    run: bool  # the whole run, or what it had learned
    future: bool  # what was recorded ahead of the present
    drawing: bool
    work: bool  # something unsaved that the user would miss
    file: bool  # some of the run in the document's file, which Save must now leave alone
    noticeable: bool

    @property
    def keeps_document(self) -> bool:
        """Whether the document stays as it was, and the changed run becomes another."""
        return self.work or self.file

    @property
    def summary(self) -> str:
        if self.drawing:
            return "The drawing was replaced."
        return "The run started over." if self.run else "This change replaced the later steps."


def loss_of(entry: Changed, document: Document) -> DiscardedWork:
    """`document` is as it stood before the change."""
    change = entry.change
    before = entry.change.before
    retrains = _drops_model(change)
    run = retrains or (change.restarted and before.end > 0)
    future = not run and before.now.tick < before.end
    drawing = _replaces_drawing(entry) and document.progress.has_drawing
    lost = Activity()
    unsaved = Activity()
    if run:
        lost = document.progress.activity
        unsaved = document.unsaved_activity
    elif future:
        lost = document.progress.activity.times(1 - before.now.tick / before.end)
        unsaved = min(lost, document.unsaved_activity, key=lambda part: part.computing)
    edits = drawing or ((run or future) and before.now.tick < document.progress.edit_tick)
    work = is_worth_keeping(unsaved) or (edits and document.edited)
    file = False
    if document.file:
        kept_until = 0 if run else before.now.tick
        file = retrains or ((run or future) and kept_until < document.file.end)
    # Drawing on a cue starts its recall over as a matter of course.
    routine = is_handmade(change) and not lost.learning
    missed = lost.steps > _FEW_STEPS and not routine
    noticeable = work or file or drawing or missed or _asks_to_retrain(change)
    return DiscardedWork(run, future, drawing, work, file, noticeable)


def is_handmade(change: Change) -> bool:
    return isinstance(change.move, Event) and change.move.handmade


def is_undoable(entry: Changed, loss: DiscardedWork) -> bool:
    """Whether a change is a step of Undo. A setting that the run takes in its stride is not."""
    from simulator.experiments.memory import repair_state

    change = entry.change
    if loss.run or loss.future or loss.drawing or is_handmade(change):
        return True
    if isinstance(change.move, Restart):
        return change.move.seed != change.before.now.seed
    return change.restarted or isinstance(change.move, repair_state.ShowPicture | SetTwin)


def progress_after(entry: Changed, loss: DiscardedWork, progress: Progress) -> Progress:
    from simulator.experiments.memory import recall, repair_state

    change = entry.change
    if loss.run:
        progress = replace(progress, run=next_serial(), activity=Activity(), edit_tick=0)
    elif loss.future:
        progress = replace(progress, edit_tick=min(progress.edit_tick, change.before.now.tick))
    if entry.cause is ChangeCause.LESSON or isinstance(change.move, Restart):
        return progress
    if is_handmade(change):
        tick = 0 if change.restarted else change.before.now.tick
        progress = replace(progress, edit=next_serial(), edit_tick=tick, has_drawing=True)
    else:
        progress = replace(progress, setting=next_serial())
    # A drawing that is stored as a memory no longer depends on the canvas.
    if _replaces_drawing(entry) or isinstance(
        change.move, recall.Remember | repair_state.ShowPicture
    ):
        progress = replace(progress, has_drawing=False)
    return progress


def _changed_settings(change: Change) -> set[str]:
    return set(change.move.changes) if isinstance(change.move, SetParameters) else set()


def _replaces_drawing(entry: Changed) -> bool:
    from simulator.experiments.memory import repair_state

    repairs = isinstance(entry.change.before.now.parameters, repair_state.RepairParameters)
    other_digit = repairs and "digit" in _changed_settings(entry.change)
    return entry.cause is ChangeCause.REPLACEMENT or other_digit


def _asks_to_retrain(change: Change) -> bool:
    from simulator.experiments.memory import repair_state
    from simulator.experiments.stack import events as stack

    return isinstance(change.move, stack.Retrain | repair_state.TrainAgain)


def _drops_model(change: Change) -> bool:
    """Whether training starts again in a way that the timeline's ticks do not show."""
    from simulator.deep.parameters import StackParameters
    from simulator.experiments.memory import repair_state

    if not isinstance(change.move, SetParameters):
        return _asks_to_retrain(change)
    old = change.before.now.parameters
    if isinstance(old, repair_state.RepairParameters):
        return bool(_changed_settings(change) & {"hidden", "digit"})
    if not isinstance(old, StackParameters) or change.before.end == 0:
        return False
    new = old.changed(change.move.changes)
    if (old.sizes, old.labels, old.then) == (new.sizes, new.labels, new.then):
        return False
    only_adds = new.sizes[: len(old.sizes)] == old.sizes and old.then == "stop"
    return not (only_adds and old.labels == new.labels)
