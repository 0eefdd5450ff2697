"""A rubric's `[[part]]` tables, with each part and case under its name, so that each of their keys has a fixed path."""

from harness.model.tables import Toml


def by_name(table: Toml, key: str) -> Toml:
    """The table with its list of parts or cases as a table by name, and their order as `parts` or `cases`."""
    if key not in table:
        return table
    named = ({"name": f"{key} {place}", **each} for place, each in enumerate(table[key], 1))
    inner = {each["name"]: by_name(each, "case") for each in named}
    return {**{name: table[name] for name in table if name != key}, f"{key}s": list(inner), key: inner}


def as_listed(table: Toml, key: str) -> Toml:
    """The reverse of `by_name`. An undo may leave stray keys, so a part or case is there just while it has a name."""
    rest, inner = {name: table[name] for name in table if name not in (key, f"{key}s")}, table.get(key, {})
    names = dict.fromkeys([*table.get(f"{key}s", ()), *inner])
    listed = [as_listed(inner[name], "case") for name in names if "name" in inner.get(name, ())]
    return {**rest, key: listed} if listed else rest
