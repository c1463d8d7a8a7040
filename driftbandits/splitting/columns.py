"""Which column of an export holds what."""

import logging
from collections.abc import Mapping
from itertools import product

from bandit_core import checks
from bandit_envs.files.layout import key, words
from bandit_envs.files.rows import Rows


def names(text: str) -> list[str]:
    return text.split(", ")


NAMES = {
    "arm": names(
        "arm, variant, variation, experiment variant, experiment variation, treatment, test group, "
        "experiment group, group, bucket, creative, version, ad, banner, headline, option, action"
    ),
    "visits": names(
        "visits, impressions, impr, exposures, sessions, visitors, users, active users, views, "
        "pageviews, participants, recipients, delivered, sends, sent, trials, traffic, n, count"
    ),
    "conversions": names(
        "conversions, conversion, converted, conv, orders, purchases, transactions, signups, "
        "leads, installs, key events, goal completions, goals, successes, clicks, click, "
        "clicked, reward"
    ),
    "revenue": names("revenue, purchase revenue, conversion value, conv value, order value, gmv"),
    "segment": names("segment, user segment, audience"),
    "experiment": names("experiment, test, flag, feature flag"),
}
"""By role: its usual names, the most telling first."""
PERIODS = names("period, week, month, hour, round, batch, step, t")
"""Names for the time, besides those of dates."""
CUMULATIVE = {"cumulative", "cum", "cumul", "cumulated", "accumulated", "running"}
QUALIFIERS = CUMULATIVE | {"total", "unique", "daily", "num", "number", "of", "sum"}
SUFFIXES = ("", "name", "key", "id", "count")
RANKS = {
    role: {key(name + end): rank for rank, (name, end) in enumerate(product(usual, SUFFIXES))}
    for role, usual in NAMES.items()
}
ROLES = ("date", "arm", "visits", "conversions", "revenue", "segment")
EXPECTED = ["date", *(name for role in ROLES[1:] for name in NAMES[role])]
ADVICE = "columns={'ROLE': 'NAME'}"


def bare(name: str) -> str:
    """The key of a name without words such as `total`. A percentage is never a count."""
    joined = key(name)
    for word in words(name) & QUALIFIERS:
        joined = joined.replace(word, "", 1)
    return "" if "%" in name else joined


def find_roles(rows: Rows, named: Mapping[str, str], metric: str | None) -> dict[str, int]:
    """The place of each role's column, apart from the time. `named` overrules the usual names."""
    for role in named:
        checks.choice("role of a column", role, ROLES)
    places = {role: rows.require(name) for role, name in named.items()}
    free = {
        place: bare(name) for place, name in enumerate(rows.names) if place not in places.values()
    }
    rivals: dict[str, list[int]] = {}
    for role, ranks in RANKS.items():
        found = [place for place, name in free.items() if name in ranks]
        found.sort(key=lambda p: (ranks[free[p]], len(key(rows.names[p]))))
        if found and role not in places:
            if rows.names.count(name := rows.names[found[0]]) > 1:
                raise ValueError(f"{rows.title} has two columns named {name!r}; rename one")
            places[role], rivals[role] = found[0], found[1:]
    clicks = [place for place in rivals.get("conversions", []) if free[place] == "clicks"]
    if clicks and "visits" not in places:
        places["visits"] = clicks[0]
        rivals["conversions"].remove(clicks[0])

    needs = (
        ["arm", checks.choice("metric", metric, ("conversions", "revenue"))] if metric else ["arm"]
    )
    for role in needs if metric or "revenue" in places else [*needs, "conversions"]:
        if role not in places:
            raise missing(rows, role)
    if metric == "conversions":
        places.pop("revenue", None)
    elif not metric and {"conversions", "revenue"} <= places.keys():
        say("Maximising revenue. For conversions, pass metric='conversions'.")
    for role in ("visits", "conversions"):
        if rivals.get(role) and free[places[role]] != role:
            say(f"Took {rows.names[places[role]]!r} as the {role}. For another, pass {ADVICE}.")
    places.pop("date", None)
    return places


def find_time(rows: Rows, named: Mapping[str, str], taken: Mapping[str, int]) -> list[int]:
    if "date" in named:
        return [rows.require(named["date"])]
    if (date := rows.find("date")) is not None and len(rows.names) == len(taken) + 1:
        return [date]  # No other column could hold a time of day.
    found = rows.time_columns() or rows.time_columns(*PERIODS)
    return [place for place in found if place not in taken.values()]


def missing(rows: Rows, role: str, why: str = "") -> ValueError:
    usual = ", ".join(NAMES.get(role, ["date", "day", "week", "timestamp"])[:5])
    return ValueError(
        f"{rows.title} needs a column for the {role}{why}, named like {usual}; its header is "
        f"{rows.names!r:.300}. Rename one, or pass {ADVICE}"
    )


def say(message: str) -> None:
    logging.getLogger("driftbandits").warning("%s", message)
