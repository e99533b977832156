"""The Theory page: a chapter for each claim of the theory paper."""
