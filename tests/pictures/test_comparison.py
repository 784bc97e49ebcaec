"""The comparison fails on real faults, and passes what another machine does to a picture."""

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw
from scipy import ndimage

from tests.pictures import comparison
from tests.pictures.comparison import REFERENCES, mismatch, read_reference

PLOTS = ["bayes-table/panel-errors", "encoder-4-2-4/panel-fit", "kl-two-humps/panel-history"]
FORMULAS = ["three-units/formula", "digit-filters/formula"]
PANELS = [*PLOTS, *FORMULAS, "ising/stage", "encoder-4-2-4/stage"]
WINDOWS = ["dark/window", "presenting/window"]
_FRAME = 5  # pixels around a card, which hold its border
_HEADING = 32  # pixels above the view in a card


def reference(name):
    return read_reference(REFERENCES / f"{name}.png")


def view_box(panel):
    return _FRAME, _HEADING, panel.width - _FRAME, panel.height - _FRAME


def erased(panel, box):
    result = panel.copy()
    result.paste("white", box)
    return result


@pytest.mark.parametrize("name", PANELS)
def test_a_blank_panel_fails(name):
    panel = reference(name)
    assert mismatch(panel, erased(panel, view_box(panel)))


@pytest.mark.parametrize("side", ["left", "right", "bottom"])
@pytest.mark.parametrize("name", PANELS)
def test_a_view_clipped_by_six_pixels_fails(name, side):
    panel = reference(name)
    ink = np.asarray(erased(panel, (0, 0, panel.width, _HEADING)).convert("L")) < 160
    rows, columns = np.nonzero(ink)
    left, top, right, bottom = view_box(panel)
    clipped = {
        "left": (left, top, columns.min() + 6, bottom),
        "right": (columns.max() - 5, top, right, bottom),
        "bottom": (left, rows.max() - 5, right, bottom),
    }
    assert mismatch(panel, erased(panel, clipped[side]))


def test_a_panel_of_another_size_fails():
    panel = reference(PLOTS[0])
    assert "size" in mismatch(panel, panel.crop((0, 0, panel.width, panel.height - 2)))


@pytest.mark.parametrize("name", PLOTS)
def test_a_missing_or_extra_curve_fails(name):
    plot = reference(name)
    pixels = np.array(plot)
    coloured, _ = ndimage.label(np.ptp(pixels, axis=2) > 30, np.ones((3, 3)))
    curve = 1 + np.bincount(coloured.ravel())[1:].argmax()
    pixels[coloured == curve] = 255
    without_curve = Image.fromarray(pixels)
    assert mismatch(plot, without_curve)
    assert mismatch(without_curve, plot)


@pytest.mark.parametrize(
    ("box", "colour"),
    [((50, 100, 80, 100), "royalblue"), ((50, 100, 80, 130), "lavender")],
    ids=["a short hairline", "a pale area"],
)
def test_a_faint_mark_missing_from_a_large_picture_fails(box, colour):
    blank = Image.new("RGB", (640, 360), "white")
    marked = blank.copy()
    ImageDraw.Draw(marked).rectangle(box, colour)
    assert mismatch(marked, blank)


@pytest.mark.parametrize("name", PANELS + WINDOWS)
def test_a_shift_of_half_a_pixel_passes(name):
    picture = reference(name)
    shift = (1, 0, 0.5, 0, 1, 0.5)
    shifted = picture.transform(picture.size, Image.AFFINE, shift, Image.BILINEAR)
    width, height = picture.size
    inside = (0, 0, width - 1, height - 1)  # the last row and column have nothing to show
    assert ImageChops.difference(picture, shifted).crop(inside).getbbox()
    assert mismatch(picture.crop(inside), shifted.crop(inside)) is None


@pytest.mark.parametrize("gamma", [0.8, 1.25])
@pytest.mark.parametrize("name", PANELS + WINDOWS)
def test_other_antialiasing_passes(name, gamma):
    """Edges are softened in another gamma, which also makes text a little bolder or lighter."""
    picture = reference(name)
    light = (np.asarray(picture, np.float32) / 255) ** gamma
    softened = ndimage.gaussian_filter(light, 0.5, axes=(0, 1)) ** (1 / gamma)
    redrawn = Image.fromarray(np.round(255 * softened).astype(np.uint8))
    assert ImageChops.difference(picture, redrawn).getbbox()
    assert mismatch(picture, redrawn) is None


def test_faults_are_listed_and_differences_drawn(tmp_path):
    panel = reference(PLOTS[0])
    blank = erased(panel, view_box(panel))
    for name in ("same", "changed", "gone"):
        comparison.write_reference(panel, tmp_path / "references" / f"{name}.png")
    pictures = {"same": panel, "changed": blank, "new": panel}
    faults = comparison.compare_folder(tmp_path / "references", pictures, tmp_path / "out")
    assert [fault.partition(":")[0] for fault in faults] == ["new", "gone", "changed"]
    written = {path.stem: read_reference(path) for path in (tmp_path / "out").iterdir()}
    assert written.keys() == {"changed-expected", "changed-actual", "changed-difference"}
    assert written["changed-actual"].tobytes() == blank.tobytes()
    red = (np.asarray(written["changed-difference"]) == (255, 0, 0)).all(axis=2)
    assert red.any()
    assert not red[: _HEADING - 4].any()
