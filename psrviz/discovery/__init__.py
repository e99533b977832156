"""Discovery: finding core tests in submatrices of Z, and judging the result."""
