"""From a frame to a verdict, on numpy and OpenCV alone."""
