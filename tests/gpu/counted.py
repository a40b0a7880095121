"""What the tests of counters, samples and GPU rooflines share."""

MEGA = 1 << 20
MIB = MEGA / 1e6  # in the unit of reports


class Counted:
    def __init__(self, done):
        self.done, self.notices = done, done.stderr.splitlines()
        self.rows = [row for row in done.report()["rows"] if row["component"] != "declared_work"]
        assert any(row["component"] == "wall_clock" and row["count"] for row in self.rows)

    def of(self, value, key="sum"):
        return {"/".join(row["path"]): row[key] for row in self.rows if row.get("value") == value}

    @property
    def values(self):
        return list(dict.fromkeys(row["value"] for row in self.rows if "value" in row))

    def has_one_notice(self, *words):
        assert len(self.notices) == 1 and all(word in self.notices[0] for word in words), (
            self.notices
        )
        return True
