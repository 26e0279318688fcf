"""What scripts/sass and the tests share: real GPU compilers, and readers of their listings."""
