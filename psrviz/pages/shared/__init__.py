"""Panels, frames and downloads that several pages show."""
