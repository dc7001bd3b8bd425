"""What each hospital should do: chosen on validation rows, then checked on the first test fold."""
