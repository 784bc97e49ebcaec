import shutil

import pytest

from tests.pictures import comparison


@pytest.fixture
def check_pictures(pytestconfig):
    """Compares pictures, by name, with all those in one folder of references."""
    regenerating = pytestconfig.getoption("--regenerate-pictures")
    showing = pytestconfig.getoption("--show-picture-differences")

    def check(case, pictures):
        folder = comparison.REFERENCES / case
        if regenerating:
            shutil.rmtree(folder, ignore_errors=True)
            for name, picture in pictures.items():
                comparison.write_reference(picture, folder / f"{name}.png")
        differences = pytestconfig.rootpath / "build" / "pictures" / case
        if showing:
            shutil.rmtree(differences, ignore_errors=True)
        faults = comparison.compare_folder(folder, pictures, differences if showing else None)
        if faults:
            advice = "Add --show-picture-differences to see how they differ."
            if showing:
                advice = f"The expected, actual and difference pictures are in {differences}."
            lines = [*faults, advice, "If the change is meant, add --regenerate-pictures."]
            pytest.fail("\n".join(lines), pytrace=False)

    return check
