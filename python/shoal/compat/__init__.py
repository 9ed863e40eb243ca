"""Other libraries' interfaces, over Shoal's envs."""
