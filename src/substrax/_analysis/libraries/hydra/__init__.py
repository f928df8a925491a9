"""OmegaConf, and Hydra, which composes its configs."""
