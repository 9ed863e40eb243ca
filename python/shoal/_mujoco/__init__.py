"""Finding the user's MuJoCo and its models, and drawing them. Each module imports it on first use."""
