"""What a study is, and reading, writing and freezing one."""
