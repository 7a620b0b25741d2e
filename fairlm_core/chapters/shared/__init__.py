"""What several chapters' experiments have in common."""
