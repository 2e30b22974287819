"""What the user chose, and the defaults that follow from it."""
