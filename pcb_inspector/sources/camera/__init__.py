"""Cameras as a source of frames. A vendor's library is imported only when a camera is listed or opened."""
