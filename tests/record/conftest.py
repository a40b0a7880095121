from record.script import play  # noqa: F401
