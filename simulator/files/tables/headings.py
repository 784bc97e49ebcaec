"""What the usual headings of columns mean."""

NOT_DATA = {"label", "index", "id", "#", "unnamed: 0", ""}
LABEL_HEADINGS = {
    *("label", "labels", "class", "classes", "class_label", "class label", "classification"),
    *("target", "targets", "category", "digit", "letter", "species", "variety", "outcome"),
    *("diagnosis", "lbl"),
}


def counts_up(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    counting = [str(k) for k in range(len(cells) + 1)]
    return cells in (counting[:-1], counting[1:])
