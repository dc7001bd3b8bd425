"""PhysioNet's open demos. Nothing else in Wardhouse downloads."""

PHYSIONET_FILES = "https://physionet.org/files"
