from psrviz.views.checking.own_core import own_core, own_core_view

__all__ = ["own_core", "own_core_view"]
