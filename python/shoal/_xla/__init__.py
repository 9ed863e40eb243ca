"""XLA custom calls, which a pool's handle, pure envs and ops share. This needs JAX."""
