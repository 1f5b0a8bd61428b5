"""The rendered sample, the demo that scores it, and the renderer of its clips."""
