"""The Discovery page: a run of AD, the way from its core to the PSR, and two runs compared."""
