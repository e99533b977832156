"""Rewards, and planning by point-based value iteration on any linear system."""
