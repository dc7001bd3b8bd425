"""Why a model from elsewhere loses at a hospital."""
