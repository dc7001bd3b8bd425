"""What every part needs: errors, files, the workspace and the privacy rule."""
