"""Finding the user's MuJoCo and its models, and drawing them. It is imported on first use."""
