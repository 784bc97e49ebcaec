"""What the window remembers between starts. A fault in the file only loses the preferences."""

import contextlib
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import BaseModel, Field, ValidationError

from simulator.errors import InputError
from simulator.files.export.writing import writing_text

_MOST_RECENT = 10
USUAL_TEXT_SCALE = 1.15


class PreferenceValues(BaseModel):
    format: Literal[1] = 1
    theme: Literal["light", "dark"] | None = None  # None follows the system
    geometry: str = ""  # Qt's own record, in base 64
    text_scale: float = Field(default=USUAL_TEXT_SCALE, ge=1, le=2)  # when presenting
    motion: bool = True  # slow steps are acted out
    sidebar: bool = True  # not folded away
    toured: bool = False
    folder: str = ""
    recent: list[str] = []


class Preferences:
    """Without a `home` folder, nothing is kept."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = home
        self.values = PreferenceValues()
        if home:
            with contextlib.suppress(OSError, ValidationError):
                self.values = PreferenceValues.model_validate_json(
                    (home / "settings.json").read_bytes()
                )

    @classmethod
    def of_user(cls) -> "Preferences":
        return cls(platformdirs.user_state_path("boltzmann-studio", appauthor=False))

    @property
    def folder(self) -> Path:
        return Path(self.values.folder) if self.values.folder else Path.cwd()

    def used(self, path: Path, recent: bool = True) -> None:
        self.values.folder = str(path.resolve().parent)
        name = str(path.resolve())
        if recent:
            self.values.recent = list(dict.fromkeys([name, *self.values.recent]))[:_MOST_RECENT]
        self.write()

    def write(self) -> None:
        if self.home:
            with contextlib.suppress(OSError, InputError, ValueError):
                self.home.mkdir(parents=True, exist_ok=True)
                with writing_text(self.home / "settings.json") as file:
                    file.write(self.values.model_dump_json(indent=1))
