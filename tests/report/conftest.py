from report.views import act  # noqa: F401
