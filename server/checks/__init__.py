"""The health checks of `doctor` and `setup`. Only `providers` and `installs` use the network."""
