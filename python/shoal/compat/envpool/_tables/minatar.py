"""MinAtar in EnvPool 1.2.9, which has it among gymnax's other envs."""

from shoal.compat.envpool._tables.gymnax import form

__all__ = ["form"]
