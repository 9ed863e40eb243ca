"""The tests. This is a regular package so that worker processes find it, and not Pgx's `tests`."""
