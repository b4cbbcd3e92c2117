"""A bare mpirun in the lab: where ranks go, and what they see."""

import os
from pathlib import Path

import harness
from harness import MPIRUN, PAIR, TREE

WHEREAMI = str(harness.BUILD / "test/lab/whereami")


class Mpirun(harness.Case):
    def ranks(self, topology: str, options: str, *arguments: str) -> tuple[str, set[int]]:
        """Each rank's host, and the different numbers of ranks that share memory."""
        words = self.output(topology, options, MPIRUN, *arguments, WHEREAMI).split()
        return " ".join(words[::2]), set(map(int, words[1::2]))

    def test_switch_order(self) -> None:
        self.assertEqual(self.ranks(TREE, ""), ("a0 a1 a2 b0 b1", {1}))
        self.assertEqual(self.ranks(PAIR, "--ranks-per-host 3"), ("a a a b b b", {3}))

    def test_dealt(self) -> None:
        self.assertEqual(self.ranks(TREE, "--order dealt"), ("a0 b0 a1 b1 a2", {1}))

    def test_a_count_takes_the_first_slots(self) -> None:
        self.assertEqual(self.ranks(TREE, "--order dealt", "-n", "2"), ("a0 b0", {1}))

    def test_shuffled_mixes_all_slots_as_the_seed_says(self) -> None:
        options = "--order shuffled --ranks-per-host 2"
        self.assertEqual(self.ranks(TREE, options), ("b1 b1 a0 a1 a2 a2 b0 a1 b0 a0", {2}))
        self.assertEqual(self.ranks(TREE, "--order shuffled --seed 7")[0], "b0 a1 a0 b1 a2")

    def test_awkward_host_names(self) -> None:
        names = ["worker.1.example", "worker.2.example", "Node_7", "n007", "9x", "h-" * 31 + "1"]
        topology = f"SwitchName=s Nodes={','.join(names)}\n"
        if not harness.HAS_ORTE:
            self.assertIn("takes it for 'worker.1.example'", self.lab(topology, "", "true").stderr)
            topology = topology.replace(names.pop(0) + ",", "")
        self.assertEqual(self.ranks(topology, ""), (" ".join(names), {1}))

    def test_ranks_get_the_callers_environment_as_text(self) -> None:
        text = 'two  "words" $(id>x) `id>x`'
        Path(text).write_text(PAIR)
        script = 'echo "$(hostname)|$PLAIN|$OMPI_MCA_mine|$OMPI_MCA_coll_torus_topology|$PWD"'
        environment = {**os.environ, "PLAIN": text, "OMPI_MCA_mine": text}
        command = (harness.LAB, "run", text, "--", MPIRUN, "sh", "-c", script)
        lines = sorted(harness.run(*command, env=environment).stdout.splitlines())
        here = os.getcwd()
        self.assertEqual(lines, [f"{host}|{text}|{text}|{here}/{text}|{here}" for host in "ab"])
        self.assertEqual(os.listdir(), [text])

    def test_the_caller_may_name_another_topology_or_none(self) -> None:
        script = 'echo "${OMPI_MCA_coll_torus_topology-unset}"'
        for value, seen in (("other.conf", "other.conf\n"), ("", "unset\n")):
            environment = {**os.environ, "OMPI_MCA_coll_torus_topology": value}
            self.assertEqual(self.output(PAIR, "", "sh", "-c", script, env=environment), seen)

    def test_each_host_keeps_its_own_shared_memory_from_job_to_job(self) -> None:
        script = """
            "$1" sh -c 'touch "/dev/shm/mine-$(hostname)"' &&
            "$1" sh -c 'echo $(hostname) /dev/shm/mine-* $("$TORUS_LAB" drops)'
        """
        lines = sorted(self.output(PAIR, "", "sh", "-c", script, "sh", MPIRUN).splitlines())
        self.assertEqual(lines, ["a /dev/shm/mine-a 0", "b /dev/shm/mine-b 0"])


if __name__ == "__main__":
    harness.main()
