"""Which columns say when a row happened, and the order that they give."""

import pytest

from bandit_envs.files.table import Table
from bandit_envs.files.times import oldest_first, read_times, time_columns


def order(path):
    table = Table(path, ["row"])
    rows, *stamps = table.read(table.require("row"), *time_columns(table))
    return "".join(rows.texts[oldest_first(read_times(stamps))])


def table(header, stamps, rows="abcd"):
    cells = dict(zip("abcd", stamps.split("|"), strict=True))
    return "\n".join([f"{header},row", *(f"{cells[row]},{row}" for row in rows)])


@pytest.mark.parametrize(
    ("header", "stamps"),
    [
        ("Order date,Time", "2026-01-01,18:00|2026-01-02,09:00|2026-01-02,20:00|2026-01-04,08:00"),
        ("Uhrzeit,Datum", "18:00,31.1.2026|9:00,1.2.2026|20:00,1.2.2026|8:00,4.2.2026"),
        ("OrderDate,time", "46023,6:00 PM|46024,9:00 AM|46024,8:00 PM|46026,8:00 AM"),
        ("date,hour", "2026-01-01,18|2026-01-02,9|2026-01-02,24|2026-01-04,8"),
        ("date,time", "2026-01-01,18:00|2026-01-01,24:00|2026-01-02,00:30|2026-01-02,01:00"),
        ("day,sold", "Wed,2025-12-31|Thu,2026-01-01|Fri,2026-01-02|Mon,2026-01-05"),
        ("day,sold", "31,2025-12-31|1,2026-01-01|2,2026-01-02|5,2026-01-05"),
        ("created_at", "1767225600|1767225660|1767312000|1767398400"),
        ("year,month,day", "2025,12,31|2026,1,1|2026,1,30|2026,2,2"),
        ("week,day", "9,5|10,1|10,4|11,2"),
        ("day,time", "99,18:00|100,09:00|100,20:00|102,08:00"),
        ("duration,date", "9:00,2026-01-01|1:00,2026-01-02|5:00,2026-01-03|2:00,2026-01-04"),
    ],
)
@pytest.mark.parametrize("rows", ["abcd", "dcba", "cadb"])
def test_the_date_comes_before_the_time_under_any_name(saved, header, stamps, rows):
    assert order(saved(table(header, stamps, rows))) == "abcd"


@pytest.mark.parametrize(
    ("header", "stamps"),
    [
        ("time", "22:00|23:30|00:15|01:00"),
        ("time", "11:00 PM|11:30 PM|12:15 AM|1:00 AM"),
        ("time", "2200|2330|0015|0100"),
        ("time", "0.92|0.98|0.01|0.04"),
        ("time", "79200|84600|900|3600"),
        ("hour", "22|23|0|1"),
        ("day", "30|31|1|2"),
    ],
)
@pytest.mark.parametrize("rows", ["abcd", "dcba"])
def test_a_lone_time_passes_midnight(saved, header, stamps, rows):
    assert order(saved(table(header, stamps, rows))) == "abcd"


@pytest.mark.parametrize("stamps", ["18:00|09:00|20:00|08:00", "9|17|9|17"])
def test_times_of_day_are_not_sorted(saved, stamps):
    assert order(saved(table("time", stamps))) == "abcd"


@pytest.mark.parametrize(
    ("header", "stamps", "message"),
    [
        ("Order date", "1. Mai|2. Mai|3. Mai|4. Mai", "line 2: '1. Mai' .* is not a date"),
        (
            "time",
            "2026-01-01|23:00|2026-01-02|2026-01-03",
            "line 3: '23:00' .* needs its date",
        ),
        ("time", "22:00|23:00|2026-01-02 00:00|01:00", "line 4: .* is not a time of day"),
    ],
)
def test_messages_name_the_cause(saved, header, stamps, message):
    with pytest.raises(ValueError, match=message):
        order(saved(table(header, stamps)))
