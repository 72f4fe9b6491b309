"""`rankgauge report`, as a whole process."""

import sys
import tempfile
from pathlib import Path

from harness import PUBLIC_DATA, RANKGAUGE, Row, race, time_command

DUBLIN_WEST = PUBLIC_DATA / "preflib" / "00001-00000002.soi"
SUSHI = PUBLIC_DATA / "preflib" / "00014-00000002.soi"
BOARD_GAMES = PUBLIC_DATA / "preflib" / "00041-00000001.soi"

# The least that gives a consensus: read the ballots, fit Plackett-Luce, print the order.
PEER_SCRIPT = """
import sys
import choix
from preflibtools.instances import OrdinalInstance

election = OrdinalInstance(sys.argv[1])
ballots = []
for order, count in election.multiplicity.items():
    if len(order) > 1:
        ballots += [[group[0] - 1 for group in order]] * count
scores = choix.ilsr_rankings(election.num_alternatives, ballots)
for index in scores.argsort()[::-1]:
    print(election.alternatives_name[index + 1], scores[index])
"""


def first_run(command):
    with tempfile.TemporaryDirectory() as empty:
        return time_command(command, repeat=1, warm=False, env={"NUMBA_CACHE_DIR": empty})


def rows():
    report = [*RANKGAUGE, "report"]
    screen = time_command([*report, DUBLIN_WEST], repeat=5)
    peer = time_command([sys.executable, "-c", PEER_SCRIPT, DUBLIN_WEST])
    yield race("`report` on Dublin West, whole process", screen, "preflibtools + choix", peer, 2)

    first = first_run([*report, DUBLIN_WEST])
    yield Row("the same, the first run ever", first, "", "under 10 s", first.seconds < 10)
    yield Row("`report` on sushi, the first run ever", first_run([*report, SUSHI]), "", "", None)

    helped = time_command([*RANKGAUGE, "--help"], repeat=5)
    yield Row("`--help`", helped, "", "under 0.3 s", helped.seconds < 0.3)

    games = time_command([*report, BOARD_GAMES], repeat=1)
    within = games.seconds < 30 and games.megabytes < 2048
    yield Row("`report` on 5,904 board games", games, "", "30 s and 2 GB", within)

    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        for name, file, alone in (
            ("Dublin West", DUBLIN_WEST, screen),
            ("games", BOARD_GAMES, games),
        ):
            added = time_command([*report, file, "-o", page], warm=False).seconds - alone.seconds
            size = page.stat().st_size / 1e6
            ours, met = f"{added:.2f} s, a page of {size:.1f} MB", added <= 3 and size < 5
            yield Row(f"what the page adds: {name}", ours, "", "3 s, under 5 MB", met)
