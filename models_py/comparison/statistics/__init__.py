"""Statistics on plain arrays. Nothing here knows about tasks, sites or runs."""
