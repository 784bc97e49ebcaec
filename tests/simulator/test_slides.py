"""A lecturer's own PDF or pictures as a lesson's slides."""

import contextlib
import io
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from simulator import InputError
from simulator.lessons import decks
from simulator.lessons.decks import Deck
from simulator.lessons.lesson_files import read_draft, read_lesson, write_lesson
from simulator.lessons.schema import Lesson, Step
from simulator.lessons.slides import with_new_version
from tests.decks import pdf_of
from tests.support import SAMPLES

TEXTS = ["Energy based models", "Gibbs sampling draws one unit", "Annealing cools slowly"]
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >> /Root"


@pytest.fixture
def deck(tmp_path):
    (path := tmp_path / "week 1.pdf").write_bytes(pdf_of(TEXTS))
    return path


def naming_slide(folder, slide, page=1):
    text = f"format = 2\ntitle = 'Mine'\n[[step]]\nslide = '{slide}'\npage = {page}\n"
    (path := folder / "mine.toml").write_text(text, encoding="utf-8")
    return path


def texts_of(lesson):
    return [s.title or lesson.decks[s.slide].text_of(s.page) for s in lesson.steps]


def test_a_saved_lesson_holds_its_slides_and_a_draft_keeps_them_beside_it(deck, tmp_path):
    lesson = read_lesson(deck)
    (home := tmp_path / "home").mkdir()
    write_lesson(lesson, draft := home / "draft.toml", is_draft=True)
    deck.unlink()
    write_lesson(read_draft(draft), saved := tmp_path / "saved.toml")
    assert draft.stat().st_size < 400
    shutil.rmtree(home)
    assert read_lesson(saved) == lesson
    assert texts_of(read_lesson(saved)) == TEXTS


def test_the_sample_with_slides_opens():
    lesson = read_lesson(SAMPLES / "lesson-with-slides-format-2.toml")
    assert texts_of(lesson)[:2] == TEXTS[:2]
    assert lesson.decks["sketch.png"].render(1, 8).getpixel((4, 2)) == (255, 0, 0)


def test_two_decks_of_one_name_stay_apart(deck, tmp_path):
    first = read_lesson(deck)
    deck.write_bytes(pdf_of(["Another"]))
    second = read_lesson(deck)
    write_lesson(first.followed_by(second.steps, {}, second.decks), path := tmp_path / "l.toml")
    assert texts_of(read_lesson(path)) == [*TEXTS, "Another"]


@pytest.mark.parametrize("width", [144, 2880])
def test_a_page_is_sharp_at_any_size(width):
    page = Deck.of(pdf_of(TEXTS)).render(2, width)
    edge = width * 40 // 720
    assert page.width == width
    assert [page.getpixel((x, 2))[0] for x in (edge - 1, edge + 1)] == [0, 255]


def test_a_picture_is_upright_and_clear_parts_are_white():
    picture, file, exif = Image.new("RGBA", (40, 20)), io.BytesIO(), Image.Exif()
    exif[0x112] = 6
    picture.save(file, "PNG", exif=exif)
    page = Deck.of(file.getvalue()).render(1, 10)
    assert (page.size, page.getpixel((5, 5))) == ((10, 20), (255, 255, 255))


@pytest.mark.parametrize(
    ("contents", "complaint"),
    [
        (b"", "is empty"),
        (pdf_of(TEXTS)[:60], "damaged"),
        (pdf_of([]), "no pages"),
        (pdf_of(TEXTS).replace(b"/Root", LOCK.encode()), "locked"),
        (pdf_of(["x"] * 501), "501 pages.*split it"),
        (b"Dear all,", "neither a PDF nor a picture"),
        (None, "(no such file|not found)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_deck_gets_a_clear_message(contents, complaint, tmp_path):
    if contents is not None:
        (tmp_path / "bad.pdf").write_bytes(contents)
    with pytest.raises(InputError, match=f"bad.pdf: .*{complaint}"):
        read_lesson(tmp_path / "bad.pdf")
    with pytest.raises(InputError, match=f"line 4: step 1, slide: .*bad.pdf: .*{complaint}"):
        read_lesson(lesson := naming_slide(tmp_path, "bad.pdf"))
    assert read_draft(lesson).steps[0].slide == "bad.pdf"


def test_a_huge_deck_and_a_page_beyond_the_end_are_refused(deck, monkeypatch):
    with pytest.raises(InputError, match=r"line 5: step 1, page: it is 4, but .* ends at 3"):
        read_lesson(naming_slide(deck.parent, deck.name, 4))
    monkeypatch.setattr(decks, "MOST_BYTES", 100)
    with pytest.raises(InputError, match="the limit for slides"):
        read_lesson(deck)


@pytest.mark.parametrize(
    "way", ["../{name}", r"..\{name}", "{path}", "a/../../{name}", "C:{name}", "link.pdf"]
)
def test_a_lesson_names_no_file_outside_its_folder(way, deck):
    (folder := deck.parent / "course").mkdir()
    if way == "link.pdf":
        with contextlib.suppress(OSError):
            (folder / way).symlink_to(deck)
        if not (folder / way).exists():
            pytest.skip("this system makes no links")
    path = naming_slide(folder, way.format(name=deck.name, path=deck))
    with pytest.raises(InputError, match="outside the lesson's folder"):
        read_lesson(path)
    assert read_draft(path).decks == {}


@given(st.integers(0, len(pdf_of(TEXTS)) - 1), st.binary(min_size=1, max_size=6))
def test_a_corrupted_pdf_is_drawn_or_explained(place, noise):
    whole = pdf_of(TEXTS)
    try:
        deck = Deck.of(whole[:place] + noise + whole[place + len(noise) :])
        outcome = str(deck.render(deck.pages, 32).mode)
    except InputError as error:
        outcome = str(error)
    assert outcome == "RGB" or "damaged" in outcome


def test_a_new_version_keeps_each_demonstration_with_its_page(deck):
    one, two, three = (lesson := read_lesson(deck)).steps
    steps = [
        one.model_copy(update={"speaker": "Greet them"}),
        two,
        Step(title="Live Gibbs", scene="three-units"),
        three.model_copy(update={"scene": "frustrated"}),
    ]
    lesson = lesson.model_copy(update={"steps": steps})
    pages = ["Annealing cools slowly", "Gibbs sampling draws just one unit", "Mixing", "Summary"]
    renewed, summary = with_new_version(lesson, deck.name, Deck.of(pdf_of(pages)))
    assert texts_of(renewed) == ["Was on page 1", pages[1], "Live Gibbs", *pages[2:], pages[0]]
    assert (renewed.steps[0].speaker, renewed.steps[-1].scene) == ("Greet them", "frustrated")
    assert "added: 2" in summary


@given(st.lists(st.integers(0, 7), unique=True, min_size=1).map(sorted))
def test_after_any_cuts_and_additions_there_is_a_step_for_each_page_in_order(kept):
    old = Deck.of(pdf_of([f"page{k}" for k in (1, 2, 4, 6)]))
    steps = [Step(slide="d.pdf", page=page) for page in range(1, 5)]
    lesson = Lesson(title="Mine", step=steps, decks={"d.pdf": old})
    texts = [f"page{k}" for k in kept]
    assert texts_of(with_new_version(lesson, "d.pdf", Deck.of(pdf_of(texts))).lesson) == texts
