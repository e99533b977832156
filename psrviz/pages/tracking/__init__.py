"""The Tracking page: a PSR beside the belief, along one history."""
