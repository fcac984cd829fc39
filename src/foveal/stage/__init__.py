"""What happens in one frame, apart from drawing it."""
