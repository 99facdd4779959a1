"""Real servers on loopback."""

import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

from motivic.workbench.bench import Workbench
from motivic.workbench.server import listen, server_for

ROOT = Path(__file__).parents[3]


@contextmanager
def served(editor):
    """Gives the address."""
    with listen(0) as listener:
        server, address = server_for(Workbench(editor), listener)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield address
        server.shutdown()


@contextmanager
def command(*arguments):
    """Gives the process of ``motivic edit``, and the address that it printed."""
    line = [sys.executable, "-m", "motivic", "edit", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(line, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()
