"""The ids that each report measures, as the families declare them."""

from declarations import FAMILIES


def measured_by(report: str) -> list[str]:
    """Return the ids of every family that names this module as its report."""
    benches = (family.bench for family in FAMILIES.values())
    return [env_id for own in benches if own.report == report for env_id in own.ids]
