"""A network for discovery to find: a namespace a machine, with real lldpd and snmpd.

The test's own namespace is the management station, with a cable to every switch. The daemons come
from PATH, or from DAEMON_ROOT, a folder in which their packages were unpacked.
"""

from __future__ import annotations

import json
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, NoReturn

PATIENCE = 30
COMMUNITY = "quiet-heron"
PASSPHRASES = ("plum-orchard", "slate-harbour")
CREDENTIALS = {
    "2c": f"defVersion 2c\ndefCommunity {COMMUNITY}\n",
    "3": "defVersion 3\ndefSecurityName reader\ndefSecurityLevel authPriv\n"
    f"defAuthType SHA\ndefAuthPassphrase {PASSPHRASES[0]}\n"
    f"defPrivType AES\ndefPrivPassphrase {PASSPHRASES[1]}\n",
}

Result = subprocess.CompletedProcess[str]


def run(*words: str | Path, text: str = "") -> Result:
    return subprocess.run(words, input=text, capture_output=True, text=True, timeout=PATIENCE)


def output(*words: str | Path, text: str = "") -> str:
    result = run(*words, text=text)
    if result.returncode != 0:
        raise AssertionError(f"{' '.join(map(str, words))} failed: {result.stderr}")
    return result.stdout


def unavailable(reason: str) -> NoReturn:
    """CI is there to run these tests, so there a skip is a failure."""
    print(f"cannot run: {reason}", file=sys.stderr)
    sys.exit(1 if os.environ.get("CI") == "true" else 77)


def _enter_namespaces() -> NoReturn:
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    if root := os.environ.get("DAEMON_ROOT"):
        os.environ["PATH"] = f"{root}/usr/sbin:{os.environ['PATH']}"
        for library in Path(root).glob("usr/lib/*/liblldpctl.so.?"):
            others = os.environ.get("LD_LIBRARY_PATH", "")
            os.environ["LD_LIBRARY_PATH"] = f"{library.parent}:{others}".rstrip(":")
    for program in ("ip", "unshare", "nsenter", "lldpd", "lldpcli", "snmpd"):
        if not shutil.which(program):
            unavailable(f"{program} is missing; ./quickstart check gets it")
    if run("env", "LD_PRELOAD=libuid_wrapper.so", "true").stderr:
        unavailable("the package libuid-wrapper is missing")
    unshare = "unshare --map-root-user --net --mount-proc --pid --kill-child".split()
    if (trial := run(*unshare, "true")).returncode != 0:
        unavailable(trial.stderr)
    os.environ["TORUS_CAMPUS"] = "1"
    os.execvp("unshare", [*unshare, sys.executable, "-B", *sys.argv])


def isolate() -> None:
    """Starts this program again as the init of new namespaces, so that nothing outlives it."""
    if os.getpid() != 1 or "TORUS_CAMPUS" not in os.environ:
        _enter_namespaces()
    output("mount", "-t", "tmpfs", "tmpfs", "/run")
    # lldpd insists on an account of its own, and only root exists here.
    accounts = {"passwd": "{}:x:0:0::/run:/bin/false\n", "group": "{}:x:0:\n"}
    for name, line in accounts.items():
        Path("/run", name).write_text(line.format("root") + line.format("_lldpd"))
        output("mount", "--bind", f"/run/{name}", f"/etc/{name}")
    os.makedirs("/run/lldpd/etc")
    output("ip", "link", "set", "lo", "up")


@dataclass
class Machine:
    name: str
    folder: Path
    is_switch: bool
    address: str  # of a host on the network, of a switch to the management station
    speaks_lldp: bool
    peers: dict[str, Machine] = field(default_factory=dict, repr=False)  # by port
    ports_made: int = 0

    @property
    def lldp_socket(self) -> Path:
        return self.folder / "lldpd.socket"

    def inside(self, *words: str | Path) -> list[str | Path]:
        return ["nsenter", f"--net={self.folder}/net", f"--uts={self.folder}/uts", *words]

    def ip(self, *commands: str) -> None:
        output(*self.inside("ip", "-batch", "-"), text="\n".join(commands))

    def lldpcli(self, form: str, *words: str) -> str:
        return output("lldpcli", "-u", self.lldp_socket, "-f", form, *words)

    def hears_its_peers(self) -> bool:
        result = run("lldpcli", "-u", self.lldp_socket, "-f", "json0", "show", "neighbors")
        if result.returncode != 0:  # lldpd is still starting
            return False
        report = json.loads(result.stdout)
        heard = {
            (port["name"], port["chassis"][0]["name"][0]["value"])
            for port in report["lldp"][0].get("interface", [])
        }
        return heard == {(port, peer.name) for port, peer in self.peers.items() if peer.speaks_lldp}

    def forwards(self) -> bool:
        """A bridge takes up to a second to notice a port's carrier."""
        links = json.loads(output(*self.inside("ip", "-j", "-d", "link", "show", "master", "br0")))
        states = [link["linkinfo"]["info_slave_data"]["state"] for link in links if link]
        return states == ["forwarding"] * len(self.peers)

    def broadcast(self) -> None:
        """Sends a frame from a host, so that every switch learns its address."""
        output(*self.inside(sys.executable, "-S", "-B", __file__))


class Campus:
    """Add machines and cables, then start(). close() takes it all down."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(dir="/run"))
        self.machines: dict[str, Machine] = {}
        self._daemons: dict[tuple[str, str], subprocess.Popen[bytes]] = {}

    @property
    def hosts(self) -> list[Machine]:
        return [machine for machine in self.machines.values() if not machine.is_switch]

    @property
    def switches(self) -> list[Machine]:
        return [machine for machine in self.machines.values() if machine.is_switch]

    def _add(self, name: str, is_switch: bool, address: str, lldp: bool) -> Machine:
        folder = self.folder / name
        folder.mkdir()
        for file in ("net", "uts", "log"):
            (folder / file).touch()
        # Without IPv6 a machine sends nothing unasked, so forwarding tables are predictable.
        script = """hostname "$1" && echo 0 >/proc/sys/net/ipv4/ip_forward || exit
            [ ! -d /proc/sys/net/ipv6 ] || echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6"""
        kept = (f"--net={folder}/net", f"--uts={folder}/uts")
        output("unshare", *kept, "sh", "-c", script, "sh", name)
        self.machines[name] = Machine(name, folder, is_switch, address, lldp)
        return self.machines[name]

    def host(self, name: str, lldp: bool = True) -> Machine:
        return self._add(name, False, f"10.0.0.{len(self.hosts) + 1}", lldp)

    def switch(self, name: str, lldp: bool = True) -> Machine:
        number = len(self.switches)
        switch = self._add(name, True, f"10.255.{number}.2", lldp)
        commands = f"""link add to{number} type veth peer name mgmt netns {switch.folder}/net
            address add 10.255.{number}.1/24 dev to{number}
            link set to{number} up"""
        output("ip", "-batch", "-", text=commands)
        switch.ip(
            "link add br0 up type bridge mcast_snooping 0",
            f"address add {switch.address}/24 dev mgmt",
            "link set mgmt up",
        )
        return switch

    def cable(self, one: Machine, other: Machine) -> tuple[str, str]:
        """Returns the new ports: eth0, eth1, ... on a host, and swp0, swp1, ... on a switch."""
        near, far = (f"{'swp' if m.is_switch else 'eth'}{m.ports_made}" for m in (one, other))
        one.ip(f"link add {near} type veth peer name {far} netns {other.folder}/net")
        for machine, port, peer in ((one, near, other), (other, far, one)):
            if machine.is_switch:
                machine.ip(f"link set {port} master br0 up")
            elif machine.peers:
                machine.ip(f"link set {port} up")
            else:
                machine.ip(f"link set {port} up", f"address add {machine.address}/24 dev {port}")
            machine.peers[port] = peer
            machine.ports_made += 1
        return near, far

    def move(self, machine: Machine, port: str, switch: Machine) -> None:
        """Pulls a cable out of its switch and plugs it into another. Call settle() next."""
        old = machine.peers[port]
        (before,) = (name for name, peer in old.peers.items() if peer is machine)
        after = f"swp{switch.ports_made}"
        old.ip(f"link set {before} down", f"link set {before} name moved")
        old.ip(f"link set moved netns {switch.folder}/net")
        switch.ip(f"link set moved name {after}", f"link set {after} master br0 up")
        switch.ports_made += 1
        switch.peers[after] = old.peers.pop(before)
        machine.peers[port] = switch
        # The old switch had no chance to say goodbye, so the machine must be made to forget it.
        if machine.speaks_lldp:
            self._daemons[machine.name, "lldpd"].terminate()
            self._daemons[machine.name, "lldpd"].wait(PATIENCE)
            self._start_lldpd(machine)

    def grow(self, parents: dict[str, str]) -> None:
        """Builds the tree {child: parent}, in which whatever has no child is a host."""
        for name in sorted(set(parents.values()) - set(self.machines)):
            self.switch(name)
        for name, parent in parents.items():
            self.cable(self.machines.get(name) or self.host(name), self.machines[parent])

    def _spawn(self, machine: Machine, *words: str | Path, **settings: str) -> None:
        settings.update(MIBS="", SNMPCONFPATH="/run", SNMP_PERSISTENT_DIR=f"{machine.folder}/snmp")
        command = machine.inside("env", *map("=".join, settings.items()), *words)
        with open(machine.folder / "log", "ab") as log:
            daemon = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self._daemons[machine.name, str(words[0])] = daemon

    def _start_snmpd(self, switch: Machine) -> None:
        settings = switch.folder / "snmpd.conf"
        settings.write_text(
            f"master agentx\nagentXSocket {switch.folder}/agentx\nrocommunity {COMMUNITY}\n"
            f"createUser reader SHA {PASSPHRASES[0]} AES {PASSPHRASES[1]}\nrouser reader priv\n"
        )
        self._spawn(switch, "snmpd", "-f", "-Le", "-C", "-c", settings, f"udp:{switch.address}:161")

    def _start_lldpd(self, machine: Machine) -> None:
        settings = machine.folder / "lldpd.conf"
        settings.write_text("configure lldp tx-interval 300ms\nconfigure lldp tx-hold 400\n")
        words: list[str | Path] = ["lldpd", "-d", "-u", machine.lldp_socket, "-O", settings]
        words += ["-L", shutil.which("lldpcli") or "lldpcli"]
        if machine.is_switch:
            words += ["-I", "swp*"]
        if (machine.folder / "agentx").exists():
            words += ["-X", machine.folder / "agentx"]
        # lldpd calls setgroups, which a user namespace refuses.
        self._spawn(machine, *words, LD_PRELOAD="libuid_wrapper.so", UID_WRAPPER="1")

    def _await(self, machine: Machine, what: str, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                log = (machine.folder / "log").read_text()
                raise AssertionError(f"{machine.name}: no {what}\n{log}")
            time.sleep(0.05)

    def start(self, snmp: list[Machine] | None = None) -> None:
        """Starts lldpd, and snmpd on the given switches, and waits until the network is known."""
        for switch in snmp or []:
            self._start_snmpd(switch)
        for switch in snmp or []:
            self._await(switch, "snmpd", (switch.folder / "agentx").exists)
        for machine in self.machines.values():
            if machine.speaks_lldp:
                self._start_lldpd(machine)
        self.settle()

    def settle(self) -> None:
        for switch in self.switches:
            self._await(switch, "forwarding on some port", switch.forwards)
        for machine in self.machines.values():
            if machine.speaks_lldp:
                self._await(machine, "word from its neighbours", machine.hears_its_peers)

    def credentials(self, version: str) -> Path:
        path = self.folder / f"v{version}.conf"
        path.touch(mode=0o600)
        path.write_text(CREDENTIALS[version])
        return path

    def close(self) -> None:
        for daemon in self._daemons.values():
            daemon.terminate()
        for daemon in self._daemons.values():
            daemon.wait(PATIENCE)
        commands = (f"link delete to{number}\n" for number in range(len(self.switches)))
        output("ip", "-batch", "-", text="".join(commands))


def random_tree(seed: int, switches: int, hosts: int) -> dict[str, str]:
    """{child: parent}, with hosts on every leaf, under shuffled names that give nothing away."""
    chance = random.Random(seed)
    names = [f"sw{number}" for number in chance.sample(range(switches), switches)]
    # The first switch gets two children, or else it would be a dead end that no host uses.
    parents = {name: names[0] for name in names[1:3]}
    parents.update((names[rank], chance.choice(names[:rank])) for rank in range(3, switches))
    leaves = [name for name in names if name not in parents.values()]
    places = leaves + chance.choices(leaves, k=hosts - len(leaves))
    chance.shuffle(places)
    parents.update((f"n{number:02}", leaf) for number, leaf in enumerate(places))
    return dict(chance.sample(sorted(parents.items()), len(parents)))


if __name__ == "__main__":
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        sender.sendto(b"", ("10.0.0.255", 9))
