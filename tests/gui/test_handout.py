"""A lesson as a PDF, read back by PDFium."""

import json

import pypdfium2
import pytest
from PySide6.QtCore import Qt

from gui.teaching.handout_dialog import HandoutDialog
from main import main
from simulator.lessons.lesson_files import read_lesson, write_lesson
from simulator.lessons.schema import Lesson, Question, Step
from tests.support import SAMPLES


@pytest.fixture
def lesson(tmp_path):
    first = read_lesson(SAMPLES / "lesson-format-2.toml")
    second = read_lesson(SAMPLES / "lesson-with-slides-format-2.toml")
    write_lesson(first.followed_by(second.steps, {}, second.decks), path := tmp_path / "l.toml")
    return path


def pages_of(path):
    return [page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(path)]


@pytest.fixture
def handout(qapp, capsys, lesson):
    def handout(*flags):
        out = lesson.with_suffix(".pdf")
        assert main(["handout", str(lesson), "--out", str(out), "--json", *flags]) == 0
        pages = pages_of(out)
        assert json.loads(capsys.readouterr().out)["pages"] == len(pages)
        assert "Welcome them" not in " ".join(pages)
        return pages

    return handout


def test_slides_are_a_page_for_each_click_with_text_as_text(handout, lesson):
    pages = handout("--slides")
    assert len(pages) == sum(step.clicks + 1 for step in read_lesson(lesson).steps)
    assert ["0.9526" in page for page in pages[7:9]] == [False, True]
    assert "−0.5" in pages[8]
    assert "Energy based models" in pages[16]
    document = pypdfium2.PdfDocument(lesson.with_suffix(".pdf"))
    assert {page.get_size() for page in document} == {(1920, 1080)}
    assert not list(document[8].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    assert document[16].render(0.1).to_pil().convert("L").getpixel((4, 4)) == 0


def test_only_the_key_has_the_answers(handout):
    plain, key = (" ".join(handout("--only", "3-7", *flags)) for flags in ((), ("--answers",)))
    for words in ("cancels", "0.9526", "How far will", "under 0.1", "Gibbs sampling draws"):
        assert words in plain
        assert words in key
    for words in ("The model says: A", "is at equilibrium", "The answer: B, no"):
        assert words not in plain
        assert words in key


def test_a_number_to_work_out_is_a_question_mark_and_nothing_is_dimmed(handout, lesson):
    def printed(**changes):
        question = Question(ask="What is z", measure="input 1")
        asking = Step(scene="three-units", derivation=[r"z = \val{input 1}"], question=question)
        steps = [Step(scene="three-units", views=["graph"], **changes), asking]
        write_lesson(Lesson(title="Blanks", step=steps), lesson)
        assert "?" in " ".join(handout())
        return pypdfium2.PdfDocument(lesson.with_suffix(".pdf"))[0].render(0.5).to_pil()

    assert printed(dim=["neuron 2"]) == printed() != printed(hide=["neuron 2"])


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [(["--out", "a.png"], "must end in .pdf"), (["--out", "a.pdf", "--only", "99"], "there are 8")],
)
def test_a_bad_request_is_explained(flags, complaint, lesson, capsys, monkeypatch):
    monkeypatch.chdir(lesson.parent)
    assert main(["handout", str(lesson), *flags]) == 2
    assert complaint in capsys.readouterr().err
    assert list(lesson.parent.iterdir()) == [lesson]


def test_the_menu_prints_the_lesson_on_show(open_scene, tmp_path):
    user = open_scene("three-units")
    user.window.lesson_player.begin(read_lesson(SAMPLES / "lesson-with-slides-format-2.toml"))
    user.press(Qt.Key_H, Qt.ControlModifier | Qt.ShiftModifier)
    user.click(user.dialog().confirm)
    user.name_file(tmp_path / "week.pdf")
    user.wait_until(lambda: "week.pdf" in user.notice)
    assert user.notice.startswith("Saved")
    user.wait_until(lambda: not user.window.findChildren(HandoutDialog))
    assert "Energy based models" in pages_of(tmp_path / "week.pdf")[0]
