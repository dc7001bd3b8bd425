"""Hourly sequences from the warehouse, and the networks that learn from them.

    channels -> extraction -> file -> scaling -> examples -> networks, training -> estimator

Only `examples`, `networks` and `training` import torch. They are imported by the first fit.
"""
