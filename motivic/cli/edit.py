"""``motivic edit``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from motivic.cli import options


def edit(
    score: Annotated[Path, Argument(help="A MusicXML, kern, MEI, MIDI or CSV file.")],
    result: Annotated[
        Path | None,
        Argument(
            metavar="[RESULT.json]",
            help="Where your work is saved; by default beside the score, under its name. "
            "If there is none yet, it starts with the discovered motifs.",
        ),
    ] = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="Listen on this port; 0 for any.")
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    repeats: options.Repeats = "written",
) -> None:
    """Correct, name and print a score's motifs, in the browser."""
    import threading
    import webbrowser

    import motivic
    from motivic.editing.result_file import result_beside
    from motivic.tables.terminal import say, say_assumed
    from motivic.workbench.bench import Workbench
    from motivic.workbench.server import listen, server_for

    with listen(port) as listener:
        loaded, path = motivic.load(score, repeats=repeats), result or result_beside(score)
        verb = "Continuing" if path.exists() else "Starting"
        try:
            editor = motivic.edit(loaded, path)
        except motivic.InputError as error:
            if result:
                raise
            raise motivic.InputError(
                f"{error}; or name another RESULT.json to start afresh"
            ) from None
        say_assumed(loaded)
        server, address = server_for(Workbench(editor), listener)
        print(address, flush=True)
        say(f"{verb} {path}, where every change is saved. Stop with Ctrl+C.")
        if not no_browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
