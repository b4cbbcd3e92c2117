"""Wrong usage, bad records and bad credentials."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from wired_site import Case, discover, main

HEAD = {"format": "torus-record", "version": 1, "kind": "host", "name": "n1"}
SECRET = "sesame"
USER = "defSecurityName me\n"


class Input(Case):
    def test_usage(self) -> None:
        self.assertIn("--credentials FILE", discover("--help").stdout)
        self.assertRegex(discover("--version", check=True).stdout, r"^torus-topo \d")
        for words, cause in [
            ("--version=1", "unknown option --version\n"),
            ("", "needs a record or a --switch"),
            ("--switch 127.0.0.1", "no default community"),
            ("--switch", "a value must follow --switch"),
            ("- --timeout nan", "--timeout takes"),
            ("- --timeout 0", "--timeout takes"),
            ("- --network 192.0.2.0/33", "--network takes"),
            (f"- --community={SECRET}", "unknown option --community\n"),
            (f"- -c{SECRET}", "unknown option -c\n"),
        ]:
            self.refused(discover(*words.split()), 2, cause)

    def test_a_switch_is_one_address(self) -> None:
        for address in "", "161", "127.0.0.0/30", "127.0.0.1:65536", "tcp:127.0.0.1", "[::1", "[]":
            self.refused(discover("--switch", address), 2, "--switch takes one ADDRESS")
        self.assertNotIn(SECRET, discover("--switch", SECRET + "@127.0.0.1").stderr)
        for address in "localhost", "127.0.0.1:1161", "::1", "[::1]:1161":
            self.refused(discover("--switch", address), 2, "needs --credentials")

    def test_bad_records_are_found_by_line(self) -> None:
        cases: list[tuple[dict[str, Any], str]] = [
            ({"format": "lldp"}, "format"),
            ({"version": 2}, "version"),
            ({"kind": "router"}, "kind"),
            ({"name": "a b"}, "name"),
            ({"kind": "switch", "name": None}, "name"),
            ({"chassis_id": 7}, "chassis_id"),
            ({"interfaces": {}}, "interfaces"),
            ({"interfaces": [{}]}, "name"),
            ({"interfaces": [{"name": "e", "speed": -1}]}, "speed"),
            ({"interfaces": [{"name": "e", "speed": "25G"}]}, "speed"),
            ({"interfaces": [{"name": "e", "mtu": 1e30}]}, "mtu"),
            ({"interfaces": [{"name": "e", "forwarding": ["x"]}]}, "forwarding"),
            ({"interfaces": [{"name": "e", "neighbours": [{"port_id": 1}]}]}, "port_id"),
        ]
        for change, key in cases:
            records = json.dumps(HEAD, indent=1), json.dumps(HEAD | change)
            Path("r.json").write_text("\n\n".join(records))
            self.refused(discover("r.json"), 1, f'r.json:8: "{key}" must be')

    def test_unreadable_files(self) -> None:
        self.refused(discover("-", text=json.dumps(HEAD) + '\n{\n"a": }'), 1, "-:3: bad JSON")
        self.refused(discover("-", text="[" * 100000), 1, "-:1: bad JSON")
        self.refused(discover("absent.json"), 1, "absent.json: No such file")
        self.refused(discover("."), 1, ".: Is a directory")
        self.refused(discover("-"), 1, "- holds no record")

    def test_files_as_windows_saves_them(self) -> None:
        self.site.host("n1", "a")
        text = "\ufeff" + self.site.text().replace("\n", "\r\n\ufeff")
        self.check(discover("-", text=text), "a Nodes=n1 HostLink=25Gbps")
        for encoding in "utf-16-le", "utf-16-be":
            Path("r.json").write_text(text, encoding)
            self.check(discover("r.json"), "a Nodes=n1 HostLink=25Gbps")
            Path("r.json").write_text(text + "\n]", encoding)
            self.refused(discover("r.json"), 1, "r.json:3: bad JSON")

    def test_unknown_names(self) -> None:
        self.site.host("n1", "a")
        for option in "--root", "--ignore":
            result = discover("-", option, "b", text=self.site.text())
            self.refused(result, 1, f"{option} b: no such")

    def test_bad_credentials_are_not_quoted(self) -> None:
        auth = f"{USER}defAuthType SHA\ndefAuthPassphrase {SECRET * 2}\n"
        for text, cause in [
            ("", ": defCommunity is missing"),
            (SECRET, ": defCommunity is missing"),
            (f"# v1\ndefVersion 1\ndefCommunity {SECRET}", ":2: defVersion must be 2c or 3"),
            (f'defCommunity "{SECRET}', ":1: the value is empty, or lacks"),
            (f"defCommunity {SECRET} # note", ":1: give a comment its own line"),
            (f"defCommunity '{SECRET}'", ":1: single quotes do not quote"),
            (f'defCommunity "a"{SECRET}', ":1: only a comment may follow"),
            (f'defCommunity "{SECRET} #" # note\ndefVersion 1', ":2: defVersion must be"),
            (f"defCommunity={SECRET}", ":1: unknown or unsupported keyword"),
            ("defCommunity " + SECRET * 200, ":1: not a text file"),
            ("defVersion 3", ": defSecurityName is missing"),
            (f"{USER}defSecurityLevel {SECRET}", ":2: defSecurityLevel must be"),
            (f"{USER}defPassphrase {SECRET}\ndefAuthType {SECRET}", ":3: defAuthType must be"),
            (f"{USER}defPassphrase {SECRET}\ndefAuthType SHA", ":2: defPassphrase must be"),
            (f"{auth}defSecurityLevel authPriv\ndefPrivType AES", ": defPrivPassphrase is missing"),
        ]:
            result = discover("--switch", "127.0.0.1", *self.credentials(text))
            self.refused(result, 1, "snmp.conf" + cause)
            self.assertNotIn(SECRET, result.stderr)


if __name__ == "__main__":
    main()
