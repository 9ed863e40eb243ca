"""The families and the ids that each report measures, as the families declare them."""

from declarations import FAMILIES


def families_of(report: str) -> list[str]:
    """Return every family that names this module as its report."""
    return [name for name, family in FAMILIES.items() if family.bench.report == report]


def measured_by(report: str) -> list[str]:
    return [env_id for name in families_of(report) for env_id in FAMILIES[name].bench.ids]
