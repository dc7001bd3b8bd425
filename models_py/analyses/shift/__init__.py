"""How the sites' features differ."""
