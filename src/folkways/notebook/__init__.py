"""What results do in Python: look up a figure, become a frame, and display themselves."""
