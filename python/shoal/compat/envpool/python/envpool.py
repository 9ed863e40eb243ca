from shoal.compat.envpool._pool import EnvPool as EnvPoolMixin

__all__ = ["EnvPoolMixin"]
