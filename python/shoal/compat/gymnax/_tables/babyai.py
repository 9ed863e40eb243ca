"""BabyAI's time limit, which is like Minigrid's. Where it varies, this is the longest."""

from shoal.compat.gymnax._tables.minigrid import table

__all__ = ["table"]
