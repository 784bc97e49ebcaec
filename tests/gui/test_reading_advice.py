"""What was understood is said everywhere, and advice fits the place where it is given."""

import codecs

import pytest
from PySide6.QtCore import Qt

from main import main
from simulator import InputError, read_patterns, read_problem
from simulator.files.read_functions import ReadingNote
from simulator.files.read_options import as_controls, as_keywords

LOPSIDED = "0,1,2\n3,0,4\n2,4,0\n"
NUMBERED = "id,a,b\n1,1,0\n2,0,1\n3,1,1\n"


@pytest.mark.parametrize(
    ("advice", "in_window", "in_python"),
    [
        ("so give --read form=qubo.", "so set “Form” to “QUBO”.", "so give form='qubo'."),
        ("Give --read width=N", "Set “Picture width”", "Give width=N"),
        ("(--read bits=bins:4)", "(“Columns to bits: bins:4”)", "(bits='bins:4')"),
        ("--read threshold=0.5.", "“Binarise above: 0.5”.", "threshold=0.5."),
    ],
)
def test_advice_is_put_in_each_places_terms(advice, in_window, in_python):
    assert (as_controls(advice), as_keywords(advice)) == (in_window, in_python)


def test_the_preview_points_at_its_own_control(open_scene, tmp_path):
    (tmp_path / "net.csv").write_text(LOPSIDED)
    user = open_scene("three-units")
    user.pick_file(Qt.Key_O, tmp_path / "net.csv")
    preview = user.dialog()
    assert "“If not symmetric: Average”" in preview.fault.text()
    assert "--read" not in preview.fault.text()
    assert preview.form.editors["asymmetry"].isVisible()


def test_python_is_told_what_was_left_out_and_which_keyword_to_give(tmp_path):
    (tmp_path / "net.csv").write_text(LOPSIDED)
    (tmp_path / "rows.csv").write_text(NUMBERED)
    with pytest.raises(InputError, match="asymmetry='average'"):
        read_problem(tmp_path / "net.csv")
    assert read_problem(tmp_path / "net.csv", asymmetry="average").network.weights[0, 1] == 2
    with pytest.warns(ReadingNote, match="Column 1"):
        assert read_patterns(tmp_path / "rows.csv").names == ("a", "b")


def test_a_command_says_in_one_line_what_the_preview_shows(open_scene, tmp_path, capsys):
    (tmp_path / "rows.csv").write_text(NUMBERED)
    assert main(["run", str(tmp_path / "rows.csv"), "--steps", "0", "--json"]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    user = open_scene("three-units")
    user.pick_file(Qt.Key_O, tmp_path / "rows.csv")
    assert user.dialog().summary.text() == "3 distinct patterns of 2 bits."
    assert "rows.csv: 3 distinct patterns of 2 bits. " in line
    assert "Column 1" in line.partition("bits.")[2]


def test_the_stack_tabs_data_menu_opens_bits_in_that_tab(open_scene, tmp_path):
    (tmp_path / "rows.csv").write_text(NUMBERED)
    user = open_scene("digit-filters")
    items = user.tab.view.data.menu().actions()
    next(item for item in items if item.text().startswith("Open")).trigger()
    user.name_file(tmp_path / "rows.csv")
    user.confirm()
    assert (user.tab.name, user.listed) == ("stack", ["rows.csv"])


def test_exported_greek_opens_rightly_in_excel(open_scene, tmp_path):
    user = open_scene("parity-hidden")
    user.press(Qt.Key_Right)
    user.tab.panels.put_view(user.tab.panels.slots[0], "matrices")
    user.window.exports.of_panel(user.tab.panels.slots[0], "numbers")
    user.name_file(tmp_path / "rho.csv")
    content = (tmp_path / "rho.csv").read_bytes()
    assert content.startswith(codecs.BOM_UTF8)
    assert "ρ".encode() in content


def test_a_refused_file_still_says_which_encoding_was_assumed(open_scene, tmp_path):
    (tmp_path / "rows.csv").write_bytes("a,b\n1,0\n0,1\n1,żółty\n0,0\n".encode("cp1250"))
    user = open_scene("three-units")
    user.pick_file(Qt.Key_O, tmp_path / "rows.csv")
    assert not user.dialog().confirm.isEnabled()
    assert "set “Encoding”" in user.dialog().notes.text()
