"""Histories for the tests of `monitor`."""

import numpy as np
import pandas as pd

from rocarc import monitor

DAYS = pd.date_range("2023-11-22", "2024-01-01")
# A Monday, from which the shop's days are counted.
OPENING = pd.Timestamp("2023-05-01")


def trips(rng, n=200):
    """Each day has a level and a mix of its own, so any two days differ."""
    n += rng.integers(20)
    distance = rng.gamma(4, 100 * rng.uniform(0.9, 1.1), n).round(1)
    town = rng.choice(["Bern", "Chur", "Genf"], n, p=rng.dirichlet([30, 30, 30]))
    time = distance / 7 + rng.normal(0, 4, n)
    return pd.DataFrame({"distance": distance, "time": time, "town": town})


def days_of_trips(seed=1):
    rng = np.random.default_rng(seed)
    return [trips(rng) for _ in DAYS]


def joined(days):
    """One table, with a timestamp for each row from 6:00 to 22:00."""
    parts = []
    for rows, start in zip(days, DAYS, strict=False):
        hours = pd.to_timedelta(np.linspace(6, 22, len(rows)), "h").round("s")
        parts.append(rows.assign(at=start + hours))
    return pd.concat(parts, ignore_index=True)


def shop(n_days=64, seed=0):
    """Sales from 7:00 to 23:00. Weekends have twice the rows, and far fewer are paid by card."""
    rng = np.random.default_rng(seed)
    day = np.arange(n_days).repeat(rng.poisson(np.where(np.arange(n_days) % 7 > 4, 600, 300)))
    seconds = day * 86_400 + rng.integers(7 * 3600, 23 * 3600, len(day))
    by_card = rng.random(len(day)) < np.where(day % 7 > 4, 0.3, 0.8)
    columns = {
        "at": OPENING + pd.to_timedelta(np.sort(seconds), "s"),
        "price": rng.lognormal(3, 0.6, len(day)).round(2),
        "items": 1 + rng.poisson(2, len(day)),
        "weight": rng.gamma(3, 200, len(day)).round(1),
        "paid": np.where(by_card, "card", "cash"),
        "till": rng.choice([*"ABCD"], len(day)),
    }
    return pd.DataFrame(columns), day


def live_shop(n_days=64, days_ago=1):
    """The shop's sales, moved so that they end some days ago."""
    table, day = shop(n_days)
    first = pd.Timestamp.now().normalize() - pd.Timedelta(n_days - 1 + days_ago, "D")
    return table.assign(at=table["at"] + (first - OPENING)), day


def date_of(day):
    return f"{OPENING + pd.Timedelta(day, 'D'):%Y-%m-%d}"


def daily(table, **options):
    """Judge an archive, unless the options say otherwise."""
    return monitor(table, period="at", every="day", **{"until": "end"} | options)


def newest(periods):
    return [*periods.values()][-1]


def named(periods):
    """The columns of the newest period's findings, where "" stands for the rows."""
    return [" and ".join(finding.columns) for finding in newest(periods).findings]


def some(rows, share):
    return np.arange(len(rows)) < share * len(rows)
