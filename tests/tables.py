"""Random tables, written in the ways that people save them."""

import csv
import io
from datetime import datetime, timedelta

ROWS = 12
STAMPS = [
    {"date": "%Y-%m-%d %H:%M"},
    {"Order date": "%Y-%m-%d", "Time": "%H:%M"},
    {"Zeit": "%d.%m.%Y %H:%M:%S"},
    {"Day": "%a", "When": "%d %b %Y", "Clock": "%I:%M %p"},
    {"date": "%m/%d/%Y %I:%M %p"},
    {"timestamp": "%d/%m/%y %H:%M"},
]
JUNK = ["", "oops", "1..2", "#REF!", "inf", '"', "\0", "1e999", "Total", "12:61"]


def moments(rng):
    start = datetime(2024, 1, 1) + timedelta(days=int(rng.integers(365)))
    return [start + timedelta(minutes=int(m)) for m in rng.integers(30, 2000, ROWS).cumsum()]


def written(rng, columns, spoil):
    """The table in one of the ways that people save it, perhaps with one cell spoilt."""
    times, separator = moments(rng), str(rng.choice(list(",;\t|")))
    stamps = {name: [f"{t:{form}}" for t in times] for name, form in rng.choice(STAMPS).items()}
    mark = str(rng.choice([".", ","]))
    cells = stamps | {name: [str(v).replace(".", mark) for v in c] for name, c in columns.items()}
    if spoil:
        name = rng.choice([name for name in cells if name != "arm"])  # Any text may name an arm.
        cells[name][rng.integers(ROWS)] = str(rng.choice(JUNK))
    if rng.random() < 0.5:
        cells["Remark"] = rng.choice(["", "sale", "a; b, c", "day"], ROWS).tolist()
    names = rng.permutation(list(cells)).tolist()
    rows = list(zip(*map(cells.get, names), strict=True))[:: rng.choice([1, -1])]
    rows.insert(rng.integers(ROWS), [[], [""] * len(names), names, ["# paused"]][rng.integers(4)])
    titles = [["Export"], ["From", "2024-01-01"], []][: rng.integers(4)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=int(rng.integers(2)))
    writer.writerows([*titles, names, *rows])
    return text.getvalue()
