"""Drawing over a lesson or a scene, zooming in on it, and keeping the ink."""
