"""Finds an experiment's view by the path of its module, so that views need no list."""

import importlib
from functools import cache
from types import ModuleType

from gui.experiments.view import AnyView, ExperimentView
from gui.runtime.qt_error_shield import shield_overrides
from simulator.core.experiment import AnyExperiment

_ENGINE_PACKAGE = "simulator.experiments."
_VIEW_PACKAGE = "gui.experiments."


def view_module_of(experiment: type) -> str:
    """The module under gui.experiments that mirrors the experiment's own."""
    *folders, name = experiment.__module__.removeprefix(_ENGINE_PACKAGE).split(".")
    return _VIEW_PACKAGE + ".".join([*folders, "view" if name == "experiment" else name])


def view_class_of(experiment: type[AnyExperiment]) -> type[AnyView]:
    """The view that names `experiment`, or else the nearest experiment that it extends."""
    for ancestor in experiment.__mro__:
        if ancestor.__module__.startswith(_ENGINE_PACKAGE):
            for view in _views_in(view_module_of(ancestor)):
                if getattr(view, "experiment", None) is ancestor:
                    return view
    raise LookupError(
        f"{view_module_of(experiment)} needs an ExperimentView"
        f" with `experiment = {experiment.__name__}`"
    )


def _views_in(module_name: str) -> list[type[AnyView]]:
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise  # the module is there, but one of its own imports is not
        return []
    return _views_of(module)


@cache
def _views_of(module: ModuleType) -> list[type[AnyView]]:
    shield_overrides()  # the import may have brought new widget classes
    classes = (value for value in vars(module).values() if isinstance(value, type))
    return [kind for kind in classes if issubclass(kind, ExperimentView)]
