"""What keeps the window responsive: threads, frame pacing and compiling."""
